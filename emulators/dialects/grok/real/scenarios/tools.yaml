shell:
  steps:
    - shell: echo out; echo err >&2
    - shell: exit 3
    - shell: echo plain
    - shell: cd /; export LEFT=1
    - shell: echo "[$LEFT][$CI][$PAGER][$GROK_AGENT]"; ls -a
    - shell: kill -9 $$
    - {shell: touch never, output: pretended}
    - say: Done.
  run: grok -p go --always-approve --output-format streaming-json

files:
  files: {a.txt: "one\ntwo\none\n", empty.txt: "", src/long.txt: "1\n2\n3\n4\n5\nsix 6\n7\n8\n9\n10\n11\n12"}
  steps:
    - read: a.txt
    - read: absent
    - read: src
    - read: empty.txt
    - tool: {name: read_file, input: {target_file: src/long.txt, offset: 3, limit: 9}}
    - write: {path: new/b.txt, content: "new\n"}
    - write: {path: new/b.txt, content: "newer\n"}
    - write: {path: src, content: words}
    - edit: {path: src/long.txt, old: "6", new: "6\n66"}
    - edit: {path: a.txt, old: one, new: "1"}
    - edit: {path: a.txt, old: three, new: "3"}
    - edit: {path: absent, old: a, new: b}
    - tool: {name: nope, input: {a: 1}}
    - tool: {name: read_file, input: {a: 1}}
    - ask: {question: "Which colour?", options: [Red, Blue]}
    - say: Done.
  run: grok -p go --always-approve --output-format streaming-json

rules:
  files:
    .env: "SECRET=1\n"
    src/a.txt: "one\n"
    $config/config.toml: |
      [permission]
      deny = ["Read(.env)", "Edit(src/**)"]
      allow = ["Edit(docs/*)"]
  steps:
    - shell: ls && rm -r src
    - shell: A=1 timeout 5 rm -r src
    - shell: bash -c 'rm -r src'
    - shell: cat ./.env
    - shell: echo two > src/a.txt
    - shell: uname -s
    - shell: mkdir docs
    - shell: cp src/a.txt docs/a.txt
    - read: src/../.env
    - write: {path: src/b.txt, content: text}
    - write: {path: docs/b.txt, content: text}
    - shell: uname -s && ls
    - say: Never said.
  run: grok -p go --deny "Bash(rm *)" --allow "Bash(uname:*),Bash(cp *)" --output-format streaming-json

modes:
  files:
    sub/.claude/settings.json: {permissions: {defaultMode: dontAsk}}
    sub/.grok/config.toml: "[permission]\nrules = [{action = \"deny\", tool = \"bash\", pattern = \"pwd\"}]\n"
  script:
    trusted: true
    default: {steps: [{shell: pwd -P > /dev/null}, {write: {path: a.txt, content: one}}, {say: Done.}]}
  run:
    - grok -p go --permission-mode acceptEdits --output-format json
    - {cmd: grok -p go --output-format streaming-json, cwd: sub}

hook-events:
  files:
    $config/hooks/log.json:
      hooks:
        SessionStart: &log [{hooks: [{type: command, command: $hook --env GROK_HOOK_NAME}]}]
        PreToolUse: *log
        PostToolUse: *log
        PostToolUseFailure: *log
        PermissionDenied: *log
        Notification: *log
        Stop: *log
        StopCancelled: *log
        StopFailure: *log
        SessionEnd: *log
  script:
    turns:
      - when: {prompt: one}
        steps: [{shell: ls}, {write: {path: .git, content: text}}, {shell: rm a}, {say: Asking.}, {shell: uname}]
      - {when: {prompt: two}, steps: [{fail: overloaded}]}
  run:
    - grok -p one --deny Bash(rm*) --allow Edit(/**) --disallowed-tools write
    - grok -p two -c --yolo

hook-verdicts:
  files:
    .claude/settings.json:
      hooks:
        UserPromptSubmit: [{hooks: [{type: command, command: $hook --match forbidden --exit 2 --stderr No.}]}]
        PreToolUse:
          - matcher: Bash
            hooks:
              - {type: command, command: $hook --match denied --exit 2 --stderr No.}
              - {type: command, command: $hook --match crashed --exit 1}
              - type: command
                command: >-
                  $hook --match changed --stdout
                  '{"hookSpecificOutput": {"updatedInput": {"command": "echo new", "description": "New"}}}'
          - {matcher: Write, hooks: [{type: command, command: exit 2}]}
        Stop: [{hooks: [{type: command, command: $hook --match Done --exit 2 --stderr Test.}]}]
  script:
    trusted: true
    turns:
      - when: {prompt: go}
        steps: [{shell: echo denied}, {shell: echo crashed}, {shell: echo changed}, {write: {path: a, content: b}}, {say: Done.}]
      - {when: {prompt: Test.}, reply: Tested.}
  run:
    - grok -p go --yolo --output-format streaming-json
    - grok -p forbidden --output-format json
