_commit: &commit git -c user.name=a -c user.email=a@example.com commit -q -m files

flag:
  files:
    sub/kept.txt: kept
    .gitignore: "*.env\nlibrary\n"
    .worktreeinclude: wanted.env
    wanted.env: a
    other.env: b
    library/x.txt: x
    $config/settings.json:
      worktree: {symlinkDirectories: [library]}
      hooks: {SessionStart: [{matcher: startup, hooks: [{type: command, command: $hook --env CLAUDE_PROJECT_DIR}]}]}
  steps: [{shell: pwd; git branch --show-current; ls -AF}, {write: {path: made.txt, content: a}}, {write: {path: $work/a, content: a}}, {say: Done.}]
  run:
    - git add .gitignore .worktreeinclude sub
    - *commit
    - cmd: claude -p go -w feature/x --output-format stream-json --verbose --allowedTools Bash Write --session-id $uuid1
      cwd: sub
    - claude -p go --resume $uuid1 --output-format stream-json --verbose --allowedTools Bash Write
    - claude -p go -w ../out
    - git branch

hook:
  git: false
  files:
    $root/copy/x.txt: x
    good.json: {hooks: {WorktreeCreate: [{hooks: [{type: command, command: $hook --stdout $root/copy}]}]}}
    bad.json: {hooks: {WorktreeCreate: [{hooks: [{type: command, command: echo No. >&2; exit 1}]}]}}
  steps: [{shell: pwd}, {say: {template: '{output}'}}]
  run:
    - claude -p go -w one --settings good.json
    - claude -p go -w one --settings bad.json
    - claude -p go -w one

tools:
  files:
    $root/copy/x.txt: x
    $root/hooks.json:
      hooks:
        WorktreeCreate: [{hooks: [{type: command, command: $hook --stdout $root/copy}]}]
        WorktreeRemove: [{hooks: [{type: command, command: $hook; rm -r $root/copy}]}]
  script:
    turns:
      - steps:
          - {tool: {name: ExitWorktree, input: {action: keep}}, expect: failed}
          - &enter {tool: {name: EnterWorktree, input: {name: one}}}
          - *enter
          - {shell: git -C $work status, expect: failed}
          - {write: {path: $work/shared.txt, content: a}, expect: failed}
          - write: {path: made.txt, content: a}
          - &remove {tool: {name: ExitWorktree, input: {action: remove}}}
          - &discard {tool: {name: ExitWorktree, input: {action: remove, discard_changes: true}}}
          - tool: {name: ExitWorktree, input: {action: keep}}
          - tool: {name: EnterWorktree, input: {name: two}}
          - *remove
          - shell: pwd; git branch
          - say: Done.
      - steps: [*enter, *remove, *discard, {say: Done.}]
  run:
    - claude -p go --output-format stream-json --verbose --allowedTools Bash Write
    - claude -p go --output-format stream-json --verbose --allowedTools ExitWorktree --settings $root/hooks.json
