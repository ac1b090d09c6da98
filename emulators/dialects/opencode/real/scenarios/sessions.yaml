resume-and-fork:
  git: false
  script:
    turns:
      - {when: {turn: 1}, reply: First., usage: {input: 10, output: 2}}
      - {when: {turn: 2}, reply: Second., usage: {input: 20, output: 3}}
      - {when: {turn: 3}, reply: Third., times: 2}
  run:
    - opencode session list --format json
    - cmd: opencode run --format json --continue --title Test --model anthropic/claude-haiku-4-5 one
      capture: {sessionID: $>session}
    - opencode run --format json --session $session two
    - {cmd: opencode run --format json --continue --fork three, capture: {sessionID: $>fork}}
    - opencode run --session $session four
    - opencode export $fork
    - opencode session list --format json
    - opencode session delete $fork
    - opencode export $fork

untitled:
  files: {kept.txt: "1\n2\n", gone.txt: x}
  steps: [{shell: "echo 3 >> kept.txt; rm gone.txt; echo new > new.txt"}, {shell: "true"}, {sleep: 1}, {say: Done.}]
  run:
    - {cmd: opencode run --format json hello, capture: {sessionID: $>session}}
    - opencode export $session
