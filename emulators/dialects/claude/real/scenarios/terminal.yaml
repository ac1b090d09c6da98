_hooks: &hooks [{hooks: [{type: command, command: $hook}]}]

turns:
  script:
    turns:
      - when: {prompt: hello}
        reply: "Hello **there**.\n\n# Head\n- one\n- `two`\n\n日本語 \e[2Jend"
      - when: {prompt: work}
        steps:
          - shell: touch x
          - shell: ls
          - write: {path: a.txt, content: "one\ntwo\n"}
          - read: a.txt
          - edit: {path: a.txt, old: one, new: uno}
          - say: Done.
      - when: {prompt: refuse}
        steps: [{shell: make all, expect: refused}]
      - when: {prompt: ask}
        steps: [{ask: {question: "Which one?", options: [Red, Blue]}}, {say: Asked.}]
      - when: {prompt: many}
        steps:
          - tool:
              name: AskUserQuestion
              input:
                questions:
                  - {question: A?, header: HA, multiSelect: true, options: &options [{label: a, description: A}, {label: b, description: B}]}
                  - {question: B?, header: HB, multiSelect: false, options: *options}
          - {shell: make one && make two, expect: refused}
          - tool: {name: EnterPlanMode}
          - tool: {name: ExitPlanMode}
          - say: Many.
      - when: {prompt: slow}
        steps: [{say: Wait.}, {wait: {file: $root/never}}]
      - when: {prompt: queued}
        steps: [{fail: rate_limit}]
  files:
    .mcp.json: {mcpServers: {own: {command: "true"}}}
    $config/settings.json:
      hooks:
        {SessionStart: *hooks, UserPromptSubmit: *hooks, PermissionRequest: *hooks, Stop: *hooks, Interrupt: *hooks,
         StopFailure: *hooks, SessionEnd: *hooks}
  run:
    - cmd: claude --permission-mode default
      terminal:
        - look: '^─+\n Trust this folder\?\n\n.*'
        - look: '^ ❯ No, exit\n.*\n\n.*'
        - press: [down, enter]
        - look: '^  New MCP server.*'
        - look: '^    Use this MCP.*\n.*\n.*\n\n.*'
        - press: enter
        - look: '^─+\n❯\n─+\n  ⏸ manual mode on · \? for shortcuts'
        - look: Claude Code v.*
        - type: "hello\r"
        - expect: '^✻ \w+ for \d+s · done'
        - look: '(?s)^❯ hello.*end$'
        - type: "work\r"
        - look: '(?s)^─+\n Bash command.*access to'  # where the path is wrapped depends on its length
        - look: '(?s)^   3\. Yes.*cancel'
        - press: enter
        - look: '(?s)^  Listed.*Do you want to create.*cancel'
        - press: "1"
        - look: '(?s)^─+\n Edit file.*cancel'
        - press: "2"
        - look: '(?s)^● Write.*^● Done\.'
        - look: '⏵⏵ accept edits on \(shift\+tab to cycle\)'
        - gone: esc to interrupt
        - type: "refuse\r"
        - look: '(?s)^─+\n Bash command.*cancel'
        - press: escape
        - look: '(?s)^❯ refuse.*instead\?'
        - type: "ask\r"
        - look: '(?s)^─+\n  Ask.*cancel'
        - press: [down, enter]
        - look: '(?s)^❯ ask.*Asked\.'
        - gone: esc to interrupt
        - type: "many\r"
        - look: '(?s)^─+\n  Ask  HA.*cancel'
        - press: ["1", "2", tab, "3", o, k, enter]
        - look: '(?s)^─+\n  Ask  HA.*Cancel'
        - press: enter
        - look: '(?s)^─+\n Bash command.*commands in'  # where the path is wrapped depends on its length
        - look: '(?s)^   3\. Yes.*cancel'
        - press: [up, tab, n, o, enter]
        - look: '(?s)^▔+\n   Exit plan.*cancel'
        - press: enter
        - look: '(?s)^❯ many.*^● Entered plan mode'
        - look: '(?s)^● Exited.*Many\.'
        - gone: esc to interrupt
        - type: "slow\r"
        - expect: '^● Wait\.\n\n[·✢*✶✻✽] \w+.*…[\s\S]*esc to interrupt'
        - type: "queued\r"
        - expect: '^❯ queued\n  ⎿  Queued · [\s\S]*^❯.Press up to edit queued messages'
        - press: escape
        - look: '(?s)^❯ slow.*API Error: Request rejected \(429\)'
        - look: '^❯.Send a message.*'
        - type: /exit
        - press: enter
        - look: '^Resume this session with:\nclaude .*--resume'

keys:
  script: {trusted: true, turns: [{reply: "ok", times: 9}]}
  files:
    status.sh: "#!/bin/sh\ngrep -o '\"display_name\":\"[^\"]*\"'\n"
    $config/.claude.json: {messageIdleNotifThresholdMs: 300}
    $config/settings.json:
      statusLine: {type: command, command: ./status.sh, padding: 2}
      hooks:
        SessionEnd: *hooks
        Notification: [{hooks: [{type: command, command: "grep -o '\"message.*' > notified.tmp; mv notified.tmp notified"}]}]
  run:
    - cmd: claude --dangerously-skip-permissions --session-id $uuid1 first
      env: {IS_SANDBOX: "1"}
      terminal:
        - look: '^  WARNING.*'
        - look: '^  ❯ No, exit\n.*\n\n.*'
        - press: [down, enter]
        - exists: notified
        - look: '(?s)^❯ first.*^● ok'
        - look: '^─+\n.*display_name.*\n.* on \(shift\+tab to cycle\)'
        - press: shift-tab
        - look: '^  [⏵⏸].* on'
        - press: [shift-tab, shift-tab, shift-tab]
        - look: '^  [⏵⏸].* on'
        - type: "gone"
        - press: ctrl-u
        - type: 'a\'
        - press: [enter, b, ctrl-j]
        - paste: "c\nd"
        - paste: "1\n2\n3\n4"
        - look: '(?s)^❯.a$.*lines\]'
        - press: enter
        - look: '(?s)^❯ a$.*^● ok'
        - gone: esc to interrupt
        - type: "0123456789012345678901234567890123456789012345678901234567890123456789\r"
        - resize: [50, 30]
        - look: '^─{50}\n❯.0123.*\n.*\n\n─+'
        - press: ctrl-c
        - gone: again to exit
        - type: /compact
        - press: enter
        - look: '^❯ /compact\n.*Compacted.*'
        - keys: [ctrl-d, ctrl-d]
    - cmd: claude --session-id $uuid2 --name named second
      env: {CLAUDE_CODE_DISABLE_TERMINAL_TITLE: "1"}
      terminal:
        - expect: '^✻ \w+ for'
        - look: '^  [⏵⏸].* on'
        - press: [shift-tab, shift-tab]
        - signal: SIGTERM
    - cmd: claude --continue
      terminal:
        - look: '(?s)^❯ second.*^● ok\n\n✻'
        - look: '^  [⏵⏸].* on'
        - type: /clear
        - press: enter
        - gone: second
        - gone: esc to interrupt
        - close: terminal
