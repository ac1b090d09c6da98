formats:
  script:
    default:
      steps: [{think: Look first.}, {say: Reading.}, {read: a.txt}, {say: Done.}]
      usage: {input: 100, output: 20, cache_read: 7, cache_write: 3}
  files: {a.txt: "one\n"}
  run:
    - grok -p go
    - grok --single=go --output-format json -m grok-4.5 --effort low
    - grok -p go --output-format streaming-messages-json

schema:
  script:
    turns:
      - {when: {prompt: good, schema: true}, reply: {count: 1}}
      - {when: {prompt: bad}, reply: {count: 1.5}}
  run:
    - [grok, -p, good, --json-schema, &schema {type: object, properties: {count: {type: integer}}, required: [count], additionalProperties: false}]
    - [grok, -p, bad, --output-format, streaming-json, --json-schema, *schema]

command-line:
  run:
    - grok --version
    - grok models
    - {cmd: grok --unheard-of, stderr: 1}
    - grok -p
    - grok -p go --output-format yaml
    - grok -p go --max-turns 0
    - {cmd: grok -p go --prompt-file a, stderr: 1}
    - {cmd: grok -p go -m a -m b, stderr: 1}
    - grok -p go --cwd absent
    - grok -p ""
    - grok --prompt-file absent
    - grok -p go --json-schema nope
    - grok -p go --deny Nope(x)
    - grok -p go --fork-session

unknown-model:
  run:
    - grok -p go -m nope --output-format json
    - grok -p go -m grok-4.5 --effort xhigh

sessions:
  script:
    turns:
      - {when: {turn: 1}, reply: First.}
      - {when: {turn: 2, resumed: true}, reply: Second.}
      - {when: {turn: 3, resumed: true}, reply: Third.}
  run:
    - grok -p go -c
    - {cmd: grok --prompt-file /dev/stdin -s $uuid1, stdin: one}
    - grok -p go -s $uuid1
    - grok -p two -c --output-format json
    - [grok, --prompt-json, '[{"type": "text", "text": "three"}]', -r, $uuid1, --fork-session, -s, $uuid2, --output-format, json]
    - grok -p go -r $uuid3
  compare: $config/sessions/*/$uuid1/updates.jsonl

failures:
  script:
    turns:
      - {when: {prompt: auth}, steps: [{fail: auth}]}
      - {when: {prompt: rate}, steps: [{read: absent}, {fail: rate_limit}]}
      - {when: {prompt: long}, steps: [{say: Reading.}, {read: absent}, {fail: context_length}]}
  run:
    - grok -p auth
    - grok -p rate --output-format streaming-json
    - grok -p long --output-format streaming-messages-json

limits:
  steps: [{say: Listing.}, {shell: ls}, {say: Done.}]
  run:
    - grok -p go --max-turns 1 --output-format streaming-json
    - grok -p go --tools read_file,grep,list_dir --disable-web-search --output-format streaming-json

context:
  files:
    AGENTS.md: Use tabs.
    .grok/skills/tidy/SKILL.md: "---\nname: tidy\ndescription: Tidies\n---\nSort the imports.\n"
  script:
    turns:
      - {when: {context: Use tabs., system: Be brief.}, steps: [{skill: tidy}, {say: Trusted.}]}
    default: {reply: Not trusted.}
  run:
    - grok -p go --rules "Be brief."
    - grok -p go --rules "Be brief." --trust --output-format streaming-json
