_moves:
  - &idle {expect: '^  GPT\S+ \w+ · '}
  - &box {look: '^─+\n› .*\n(  .*\n|\n)*?─+\n  GPT\S+ \w+'}
  - &enter {press: enter}
  - &ended {gone: esc to interrupt}
  - &all {look: '(?s)>_ OpenAI.*?(?=^─)'}
  - &menu {look: '(?s)^  Would you like.*cancel'}
  - &escalated {tool: {name: exec_command, input: {cmd: touch b.txt, sandbox_permissions: require_escalated, justification: "May I?"}}}

first-run:
  script:
    turns:
      - when: {prompt: hello}
        reply: "Hello **there** `x` 你好.\n\n- a\n  - b\n\n# Head\n```py\nx = 1\n```\n1. one\n> q\n\n[l](http://a.b) \e[31mred\e]0;title\a"
    default: {reply: ok}
  files:
    $config/hooks.json:
      hooks:
        SessionStart: &logged [{hooks: [{type: command, command: $hook}]}]
        UserPromptSubmit: [{hooks: [{type: command, command: $hook --match secret --exit 2 --stderr No.}]}]
        Stop: *logged
        SessionEnd: *logged
  run:
    - cmd: codex -m gpt-5.5
      terminal:
        - look: '^  Folder access\n.*'
        - look: '(?s)^› 1\. Trust.*quit'
        - press: ctrl-c
    - cmd: codex -m gpt-5.5
      size: [100, 60]
      terminal:
        - look: 1\. Trust
        - press: "1"
        - *enter
        - look: '(?s)^  Hooks need review.*skip'
        - press: ["2", enter]
        - *idle
        - *box
        - look: '^  ← for agents · \? for shortcuts'
        - type: hello
        - *enter
        - expect: Worked for
        - paste: "one\rtwo"
        - *box
        - press: [ctrl-j, x, ctrl-u, backspace, enter]
        - expect: (?s)• ok.*Worked for
        - type: a secret
        - *enter
        - expect: (?s)Blocked.*Worked for
        - *all
        - type: "too fast\r"
        - *box
        - press: [ctrl-c, up]
        - *box
        - press: ctrl-c
        - type: one two
        - press: [ctrl-w, ctrl-y, ctrl-y]
        - *box
        - press: ctrl-u
        - type: /c
        - press: down
        - look: '^› /config'
        - press: ctrl-u
        - type: /nope
        - *enter
        - look: '^• Unrecognized.*'
        - press: ctrl-u
        - type: /compact
        - *enter
        - look: '^• Context compacted'
        - *ended
        - type: /clear
        - *enter
        - gone: hello
        - *idle
        - type: again
        - *enter
        - expect: Worked for
        - *all
        - type: /quit
        - *enter
        - look: '(?s)^To continue.*again\.'
  compare: [$config/history.jsonl, $config/session_index.jsonl]

approvals:
  script:
    trusted: true
    turns:
      - when: {prompt: run}
        times: 3
        steps: [*escalated, {say: Ran.}]
      - when: {prompt: write}
        steps:
          - write: {path: a.txt, content: "one\ntwo\n"}
          - edit: {path: a.txt, old: one, new: uno}
          - say: Looking.
          - shell: seq 5
          - read: a.txt
          - shell: grep uno a.txt
          - tool: {server: m, name: add, input: {a: 1, b: 2}}
          - say: Wrote.
      - when: {prompt: ask}
        times: 2
        steps: [{ask: {question: "Which?", options: [Red, Blue]}}, {say: "Asked."}]
  files:
    $config/config.toml: |
      mcp_servers.m.command = "$mcp"
  run:
    - cmd: codex -m gpt-5.5 --no-alt-screen -s read-only -a on-request run
      terminal:
        - *menu
        - press: escape
        - expect: Conversation interrupted
        - type: run
        - *enter
        - expect: Would you like
        - press: [down, up, enter]
        - expect: Worked for
        - type: run
        - *enter
        - expect: Would you like
        - press: p
        - expect: (?s)always run.*Worked for
        - type: write
        - *enter
        - *menu
        - press: "2"
        - look: '(?s)^  Field 1/1.*esc to cancel'
        - *enter
        - expect: (?s)Wrote.*Worked for
        - press: shift-tab
        - look: Plan mode \(shift\+tab to cycle\)
        - type: ask
        - *enter
        - look: '(?s)^  Question 1/1.*interrupt'
        - press: "2"
        - expect: (?s)Asked.*Worked for
        - type: ask
        - *enter
        - expect: Question 1/1
        - press: tab
        - type: dark
        - look: '(?s)^  Question 1/1.*submit answer'
        - *enter
        - expect: (?s)dark.*Asked.*Worked for
        - *all
        - press: ctrl-d
  compare: $config/rules/*

busy:
  script:
    trusted: true
    turns:
      - when: {prompt: hold}
        times: 2
        steps: [{say: Holding.}, {shell: echo hi}, {wait: {file: $root/go}}, {say: Held.}]
      - when: {prompt: fail}
        steps: [{fail: server}]
    default: {reply: ok}
  run:
    - cmd: codex -m gpt-5.5 --yolo hold
      size: [100, 60]
      terminal:
        - expect: Ran echo hi
        - look: '(?s)^› hold.*Working \(\d+s • esc to interrupt\)'
        - type: later
        - look: ^  tab to queue message
        - press: tab
        - look: '(?s)^• Queued.*queued message'
        - press: escape
        - *ended
        - *box
        - press: ctrl-c
        - type: hold
        - *enter
        - expect: (?s)interrupted.*Ran echo hi
        - type: later
        - press: tab
        - touch: $root/go
        - expect: (?s)• ok.*Worked for
        - type: fail
        - *enter
        - expect: high demand
        - *ended
        - type: "!echo mine"
        - look: '^! .*'
        - *enter
        - expect: (?s)You ran.*Worked for
        - *all
        - press: ctrl-c
    - cmd: codex resume --last
      size: [100, 60]
      terminal: [*idle, *all, {resize: [60, 20]}, *box, {press: ctrl-d}]
    - cmd: codex fork --last again
      size: [100, 80]
      terminal: [{expect: '(?s)› again.*Worked for'}, *all, {type: /exit}, *enter]
    - cmd: codex resume
      terminal: [{look: ^ Resume a previous session}, {expect: ago}, *enter, *idle, {look: ^› again}, {close: terminal}]
    - cmd: codex resume nope
      terminal: [{look: '^ERROR: No saved session found with ID nope'}]

no-project:
  git: false
  script:
    turns:
      - steps: [{write: {path: a.txt, content: one}}, {read: a.txt}, {shell: cat a.txt}, {say: Done.}]
      - reply: "| a | b |\n|---|---|\n| 1 | two |\n| 3 | 4 |\n\n---\na_b_c *it* 2 * 3 &amp;\n\n    code\n\n1. x\n1. y"
  files:
    .git/empty: ""
    $config/config.toml: |
      notify = ["sh", "-c", "printf '%s\\n' \"$0\" >> $logs/notify.jsonl"]
      disable_paste_burst = true
      history.persistence = "none"
      tui.alternate_screen = "never"
  run:
    - cmd: codex -m gpt-5.5 one
      terminal:
        - expect: Worked for
        - type: "two\r"
        - expect: (?s)› two.*Worked for
        - *all
        - press: ctrl-d
        - look: '(?s)^Token usage.*one\.'
    - cmd: codex
      env: {TERM: dumb}
      terminal: [{look: '^Continue anyway.*'}, {type: "n\r"}, {look: '^ERROR: Refusing.*"dumb"\.'}]
  compare: [$config/sessions/**/*.jsonl, $config/history.jsonl]

untrusted:
  steps: [{shell: touch a.txt}, {fail: refusal}]
  files:
    $config/config.toml: 'projects."$work".trust_level = "untrusted"'
  run:
    - cmd: codex -m gpt-5.5 go
      terminal:
        - look: '(?s)^› 1\. Open.*quit'
        - *enter
        - *menu
        - press: "y"
        - look: ^ⓘ.*
        - *ended
        - press: ctrl-c

elsewhere:
  script: {trusted: true, default: {reply: ok}}
  files: {sub/a.txt: ""}
  run:
    - {cmd: codex -m gpt-5.5 go, terminal: [{expect: '(?s)Worked for.*·\s+go'}, {press: ctrl-d}]}
    - cmd: codex resume --last --all
      cwd: sub
      terminal: [{look: '^  Working directory.*'}, {look: '(?s)^› 1\..*quit'}, *enter, *idle, *all, {press: ctrl-d}]
    - {cmd: codex -c nope=1, terminal: &refused [{look: '(?i)^error.{40}'}]}
    - {cmd: codex -a never --yolo, terminal: *refused}
    - {cmd: codex -s read-only --add-dir /usr, terminal: *refused}
