# Approval modes, rules and hooks.

modes:
  files: {a.txt: "a\n", $home/out.txt: "out\n"}
  script:
    default:
      usage: {input: 10, output: 1}
      steps:
        - read: a.txt
        - read: $home/out.txt
        - write: {path: b.txt, content: b}
        - shell: cat a.txt
        - shell: touch c.txt
        - shell: uname
        - say: Done.
  run:
    - qwen -p go -o stream-json
    - qwen -p go -o stream-json --approval-mode auto-edit --allowed-tools Shell(touch:*),Bash(git:*)
    - qwen -p go -o stream-json --approval-mode plan --allowed-tools run_shell_command,Edit

rules:
  files:
    .env.secret: "key\n"
    .qwen/settings.json:
      $version: 4
      permissions: {deny: [Bash(git push *), Read(./.env.secret), Edit(/locked/**)], ask: [Bash(mkdir *)]}
  script:
    default:
      usage: {input: 10, output: 1}
      steps:
        - shell: git push --force
        - shell: echo a && A=1 git push
        - shell: cat .env.secret
        - shell: echo x > locked/a.txt
        - shell: mkdir made
        - read: .env.secret
        - write: {path: locked/a.txt, content: a}
        - write: {path: free.txt, content: a}
        - tool: {name: glob, input: {pattern: "*"}}
        - say: Done.
  run: qwen -p go -o stream-json --yolo --exclude-tools glob,web_fetch

hook-payloads:
  files:
    $config/settings.json:
      hooks:
        SessionStart: &logged [{hooks: [{type: command, command: $hook --env QWEN_PROJECT_DIR}]}]
        UserPromptSubmit: *logged
        PreToolUse: *logged
        PostToolUse: *logged
        PostToolUseFailure: *logged
        Stop: *logged
        SessionEnd: *logged
  script:
    default:
      usage: {input: 10, output: 1}
      steps: [{shell: echo one}, {shell: exit 2}, {write: {path: a.txt, content: "a\n"}}, {read: a.txt}, {say: Done.}]
  run: {cmd: qwen -o stream-json --yolo, stdin: go}

hook-verdicts:
  files:
    $config/settings.json:
      hooks:
        PreToolUse:
          - matcher: Bash
            hooks:
              - {type: command, command: "grep -q 'echo one' && { echo Not one. >&2; exit 2; }; true"}
              - {type: command, command: "grep -q 'echo two' && { echo Broken. >&2; exit 1; }; true"}
              - type: command
                command: >-
                  grep -q 'echo three' && echo '{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "Not three."}}'; true
              - type: command
                command: >-
                  grep -q 'echo four' && echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'; true
              - type: command
                command: >-
                  grep -q 'echo five' && echo '{"continue": false, "stopReason": "Enough."}'; true
              - {type: command, command: "grep -q 'echo six' && exit 2; true"}
              - type: command
                command: >-
                  grep -q 'echo seven' && echo '{"hookSpecificOutput": {"updatedInput": {"command": "echo other"}}}'; true
          - {matcher: ^write_, hooks: [{type: command, command: "echo No writing. >&2; exit 2"}]}
        PostToolUse:
          - hooks:
              - type: command
                command: >-
                  grep -q eight && echo '{"continue": false, "stopReason": "Seen."}'; true
  script:
    default:
      usage: {input: 10, output: 1}
      steps:
        - shell: echo one
        - shell: echo two
        - shell: echo three
        - shell: echo four
        - shell: echo five
        - shell: echo six
        - shell: echo seven
        - shell: echo eight
        - write: {path: a.txt, content: a}
        - say: Done.
  run: qwen -p go -o stream-json --yolo

hook-prompts:
  files:
    QWEN.md: "House rule.\n"
    $config/settings.json:
      hooks:
        UserPromptSubmit:
          - hooks:
              - {type: command, command: "grep -q secret && { echo Not that. >&2; exit 2; }; echo Extra words."}
              - {type: command, command: $hook}
        Stop:
          - hooks:
              - type: command
                command: >-
                  grep -q '"last_assistant_message":"Early' && echo '{"decision": "block", "reason": "Go on."}'; true
  script:
    turns:
      - {when: {prompt: Go on., context: House rule}, reply: Late., usage: {input: 20, output: 2}}
      - {when: {context: Extra words, system: Be brief}, reply: Early., usage: {input: 10, output: 1}}
  run:
    - cmd: qwen --input-format stream-json -o stream-json --append-system-prompt "Be brief"
      talk:
        - send: {type: user, message: {role: user, content: a secret}}
        - expect: {type: result}
        - send: {type: user, message: {role: user, content: work}}

mcp:
  files:
    $config/settings.json: {mcpServers: {calc: {command: $mcp, trust: true}, gone: {command: /nonexistent}}}
  script:
    default:
      usage: {input: 10, output: 1}
      steps:
        - tool: {server: calc, name: add, input: {a: 1, b: 2}}
        - tool: {server: calc, name: fail, input: {}}
        - tool: {server: calc, name: none, input: {}}
        - tool: {server: web, name: echo, input: {text: hi}}
        - say: Done.
  run:
    - cmd: [qwen, -p, go, -o, stream-json, --approval-mode, default, --mcp-config, {mcpServers: {web: {httpUrl: $mcp_url}}}]
