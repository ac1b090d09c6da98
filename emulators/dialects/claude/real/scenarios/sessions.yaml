resume:
  script:
    turns:
      - {when: {turn: 1}, steps: [{think: Hm.}, {shell: echo hi}, {say: One.}], usage: {input: 1000, output: 10}}
      - {when: {turn: 2}, reply: Two., usage: {input: 2000, output: 20}}
  run:
    - claude -p one --session-id $uuid1
    - claude -p two --resume $uuid1 --output-format stream-json --verbose
    - claude -p again --session-id $uuid1
  compare: $config/projects/*/*.jsonl

fork-and-continue:
  files: {elsewhere/kept.txt: kept}
  script:
    turns:
      - {when: {turn: 1}, reply: First., usage: {input: 1000, output: 10}, times: always}
      - {when: {turn: 2}, reply: Second., usage: {input: 1000, output: 10}, times: always}
      - {when: {turn: 3}, reply: Third., usage: {input: 1000, output: 10}, times: always}
  run:
    - claude -p one --session-id $uuid1 --name titled
    - claude -p two --resume $uuid1 --fork-session --session-id $uuid2 --output-format json
    - claude -p three --continue --output-format json
    - {cmd: claude -p four --resume $uuid1 --output-format json, cwd: elsewhere}

not-found:
  run:
    - claude -p one --session-id $uuid1 --no-session-persistence
    - claude -p two --resume $uuid1 --output-format stream-json --verbose
    - claude -p two --resume $uuid1
    - claude -p two --resume untitled
    - claude -p two --continue
