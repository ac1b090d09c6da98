_moves:
  - &hello
    send:
      id: 1
      method: initialize
      params: {clientInfo: {name: conform, version: "1"}, capabilities: {experimentalApi: true}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}
  - &go {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}}
  - &done {expect: {method: turn/completed, params: {threadId: $thread}}}
  - &accept
    when: {method: $~requestApproval, id: $>request}
    do: {send: {id: $request, result: {decision: accept}}}
  # It hides the sandbox's words: how soon codex sees those is a race.
  - &try |
    #!/bin/sh
    for path in "$@"; do
      cat "$path" && reads=yes; mkdir -p "$(dirname "$path")" && echo two >> "$path" && writes=yes
      echo "$path ${reads:-no} ${writes:-no}" >&3; reads= writes=
    done 3>&1 > /dev/null 2>&1

rules:
  script:
    trusted: true
    default:
      steps:
        - shell: true && /usr/bin/touch forbidden
        - shell: touch not-plain > /dev/null
        - shell: ./try outside
        - shell: ./try outside-too && true
        - shell: ./try asked
        - shell: env A=1 rm -f absent
        - shell: env A=1 rm -f absent
        - tool: {name: exec_command, input: {cmd: mkdir made, sandbox_permissions: require_escalated, prefix_rule: [mkdir]}}
  files:
    try: *try
    $config/rules/default.rules: |
      prefix_rule(pattern=["env"], decision="allow")
      prefix_rule(pattern=["./try", ["outside", "outside-too", "asked"]], decision="allow")
    .codex/rules/team.rules: |
      def rule(words, decision):
          prefix_rule(words, decision, justification="It is %s." % decision, match=[words + ["more"]])

      for decision, words in {"forbidden": "touch forbidden", "prompt": "./try asked"}.items():
          rule(words.split(" "), decision)
  compare: $config/rules/*
  run:
    cmd: codex app-server
    answer:
      - when: {method: $~requestApproval, id: $>request, params: {proposedExecpolicyAmendment: $>prefix}}
        do: {send: {id: $request, result: {decision: {acceptWithExecpolicyAmendment: {execpolicy_amendment: $prefix}}}}}
      - *accept
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: workspace-write, config: {sandbox_workspace_write.exclude_slash_tmp: true}}}
      - *opened
      - send:
          id: 3
          method: turn/start
          params: {threadId: $thread, input: [{type: text, text: go}], sandboxPolicy: {type: readOnly}}
      - *done

bad-rules:
  steps: [{shell: touch made}]
  files:
    $config/rules/a.rules: "prefix_rule(['touch'], 'forbidden')\nhost_executable('touch', ['/bin/touch'])\n"
    $config/rules/b.rules: "\nprefix_rule(['a'], 'deny')\n"
  run:
    - codex execpolicy check -r $config/rules/a.rules --pretty touch -c x
    - codex execpolicy check -r $config/rules/a.rules --resolve-host-executables /bin/touch
    - codex execpolicy check -r $config/rules/a.rules --resolve-host-executables /usr/bin/touch
    - codex execpolicy check touch
    - codex exec go
    - codex exec --json -m gpt-5.5 -s danger-full-access --ignore-rules go
    - {cmd: codex app-server, stderr: 0, talk: [*hello, *greeted]}

profile:
  steps:
    - shell: ./try a.txt .env secrets/key secrets/open/b docs/c .git/d .agents/e ../other/f ../home/g
    - tool: {name: exec_command, input: {cmd: ./try docs/c .env, sandbox_permissions: require_escalated}}
    - edit: {path: .env, old: one, new: two}
    - write: {path: docs/patched, content: one}
    - write: {path: secrets/patched, content: one}
    - write: {path: link/patched, content: one}
  files:
    try: *try
    .env: one
    secrets/key: one
    secrets/open/b: one
    docs/c: one
    $root/other/f: one
    $config/config.toml: |
      default_permissions = "own"
      [permissions.base]
      extends = ":workspace"
      filesystem = {":slash_tmp" = "read", ":tmpdir" = "read", "$root/other" = "write", ":unknown" = "read"}
      [permissions.own]
      extends = "base"
      filesystem.":workspace_roots" = {"**/.env" = "deny", secrets = "deny", "secrets/open" = "write", docs = "read"}
  run:
    - ln -s ../home link
    - cmd: codex app-server
      stderr: 0
      answer: *accept
      talk:
        - *hello
        - *greeted
        - send: {id: 4, method: thread/start, params: {permissions: absent}}
        - expect: {id: 4}
        - send: {id: 2, method: thread/start, params: {model: gpt-5.5}}
        - *opened
        - *go
        - *done

bad-profiles:
  run:
    - codex exec -c permissions.a={} go
    - codex exec -c default_permissions=a -c permissions.a.extends=b -c permissions.b.extends=a go
    - codex exec -c default_permissions=a -c permissions.a.filesystem.src=read go
    - codex exec -c default_permissions=a -c permissions.a.filesystem./src=allow go
    - codex exec -c shell_environment_policy={filters={},exclude=[]} go

linked-worktree:
  steps: [{shell: ../work/try a.txt ../work/.git/worktrees/tree/b ../work/c}]
  files: {try: *try}
  run:
    - git worktree add -q ../tree
    - cmd: codex exec --json -m gpt-5.5 -s workspace-write --add-dir .. -c sandbox_workspace_write.exclude_slash_tmp=true go
      cwd: ../tree

environment:
  env: {MY_KEY: k, AWS_REGION: r, PLAIN: p, PAGER: less}
  steps:
    - shell: &shown echo ${MY_KEY-no} ${AWS_REGION-no} ${PLAIN-no} ${ADDED-no} $PAGER ${CODEX_PERMISSION_PROFILE-no}
    - tool: {name: exec_command, input: {cmd: *shown, login: false}}
  run:
    - codex exec --json -m gpt-5.5 -c shell_environment_policy={exclude=['"aws_*"'],ignore_default_excludes=false} go
    - codex exec --json -m gpt-5.5 -s read-only -c shell_environment_policy.inherit=core -c shell_environment_policy.set.ADDED=a go

resumed-profile:
  steps: [{shell: echo $CODEX_PERMISSION_PROFILE $CODEX_SANDBOX_NETWORK_DISABLED}]
  files: {$config/rules/a.rules: "prefix_rule(['/bin/bash', '-lc'])"}
  run:
    - codex exec --json -m gpt-5.5 -c default_permissions=:workspace go
    - codex exec resume --last --json -m gpt-5.5 again
