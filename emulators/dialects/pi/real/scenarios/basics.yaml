_sessions: &sessions $config/sessions/*/*.jsonl

json:
  script:
    turns:
      - steps: [{think: Hm.}, {say: Writing.}, {write: {path: a.txt, content: one}}, {say: "Done: né ✓ a\u2028b"}]
        usage: {input: 1200, output: 300, cache_read: 4000, cache_write: 500}
  run: pi --mode json --model anthropic/claude-sonnet-4-6 hello
  compare: *sessions

text:
  script:
    default: {steps: [{say: Looking.}, {shell: "true"}, {say: {template: "heard {prompt}"}}, {say: Twice.}]}
  files: {note.txt: "a note"}
  run:
    - pi -p one two
    - {cmd: pi -p @note.txt there, stdin: "  piped \n"}
    - pi -p
    - pi -p @absent.txt
    - [pi, -p, "---\nfront: matter"]

default-model-and-instructions:
  files:
    AGENTS.md: Be brief.
    more.txt: From a file.
  run:
    - pi --mode json --append-system-prompt more.txt --append-system-prompt Plain. --name "my work" hello
    - pi --mode json --no-session --system-prompt Mine. --no-context-files --no-tools --thinking off hello

skills-and-templates:
  files:
    $config/prompts/fix.md: "---\ndescription: Fixes it\n---\nFix $1, then ${2:-rest}: $ARGUMENTS"
    .pi/skills/tidy/SKILL.md: "---\nname: tidy\ndescription: Tidies up\n---\nTidy everything."
  run:
    - cmd: pi --mode rpc --approve --model anthropic/claude-sonnet-4-6
      talk:
        - send: {type: get_commands}
        - expect: {type: response}
        - send: {type: prompt, message: '/fix "the parser"'}
        - expect: {type: agent_settled}
        - send: {type: prompt, message: /skill:tidy now}
        - expect: {type: agent_settled}
    - pi --mode json --model anthropic/claude-sonnet-4-6 "/skill:tidy untrusted"

streaming: # the model goes on only once the client has seen the message so far
  script:
    turns:
      - steps: [{wait: {file: $root/first}}, {think: Hm.}, {say: Half.}, {wait: {file: $root/second}}]
        usage: {input: 1200, output: 300, cache_read: 4000, cache_write: 500}
  run:
    cmd: pi --mode json --no-session --model anthropic/claude-sonnet-4-6 hello
    talk:
      - close: stdin
      - touch: $root/first
      - expect: {assistantMessageEvent: {type: text_end}}
      - touch: $root/second
