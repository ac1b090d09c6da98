text:
  steps: [{say: One}, {think: Hm.}, {say: "Two\u2028"}, {say: Three}]
  run:
    - claude --version
    - claude -p hello
    - {cmd: claude -p first, stdin: second}
    - {cmd: claude, stdin: only}
    - claude -p hello --effort most

json:
  script: {default: {reply: Hello., usage: {input: 1200, output: 300, cache_read: 50, cache_write: 10}}}
  run:
    - claude -p hello --output-format json
    - claude -p hello --output-format json --verbose --model sonnet

stream:
  steps: [{think: Hm.}, {say: Looking.}, {shell: echo hi}, {say: Done.}]
  run: claude -p hello --output-format stream-json --verbose --model claude-sonnet-4-6

partial-messages:
  steps: [{think: Hm.}, {say: Looking.}, {shell: echo hi}, {say: Done.}]
  run:
    cmd: >-
      claude --input-format stream-json --output-format stream-json --verbose
      --include-partial-messages --replay-user-messages
    env: {CLAUDE_CODE_SDK_READS_SESSION_STATE: '1'}
    talk:
      - send: {type: user, uuid: $uuid1, message: {role: user, content: one}}
      - expect: {state: idle}
      - send: {type: user, message: {role: user, content: [{type: text, text: two}]}}
      - expect: {state: idle}

silence:
  steps: [{shell: 'true'}]
  run: claude -p hello --output-format stream-json --verbose

models:
  run:
    - claude -p hello --output-format stream-json --verbose --model claude-haiku-4-5 --tools Read,Agent
    - claude -p hello --output-format stream-json --verbose --model unheard-of --disallowedTools Agent,Bash
    - cmd: [claude, -p, hello, --output-format, stream-json, --verbose, --model, fable, --settings, {fastMode: true}]

login:
  run: [claude auth status]

refused-flags:
  files: {broken.json: '{'}
  run:
    - claude --nope
    - claude -p hi --verbos
    - claude -p hi --model
    - claude -p
    - claude -p hi --output-format stream-json
    - claude -p hi --output-format xml
    - claude -p --input-format stream-json
    - claude -p hi --include-partial-messages
    - claude -p hi --replay-user-messages
    - claude -p hi --permission-mode x
    - claude -p hi --max-turns x
    - claude -p hi --max-budget-usd 0
    - claude -p hi --session-id x
    - claude -p hi --session-id $uuid1 --continue
    - claude -p hi --json-schema {
    - claude -p hi --json-schema []
    - claude -p hi --settings missing.json
    - claude -p hi --settings {x}
    - claude -p hi --setting-sources x
    - claude -p hi --system-prompt-file missing.txt
    - claude -p hi --mcp-config broken.json
    - claude -p hi --agent nobody
    - claude -p --allowedTools Read swallowed

bad-input:
  run:
    - {cmd: &listen claude --input-format stream-json --output-format stream-json --verbose, stdin: "nope\n"}
    - {cmd: *listen, stdin: "{\"type\": \"user\"}\n"}
    - {cmd: *listen, stdin: "{\"type\": \"control_request\"}\n"}
    - {cmd: *listen, stdin: "\n3\n{\"type\": \"novelty\"}\n"}
