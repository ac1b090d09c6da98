_logged: &logged [{hooks: [{type: command, command: $hook --env CLAUDE_PROJECT_DIR}]}]

every-event:
  files:
    .claude/settings.json:
      hooks: {SessionStart: *logged, UserPromptSubmit: *logged, PreToolUse: *logged, PermissionRequest: *logged}
    $config/settings.json:
      hooks: {PostToolUse: *logged, PostToolUseFailure: *logged, Stop: *logged, SessionEnd: *logged}
  steps: [{shell: echo hi}, {shell: 'false'}, {write: {path: a.txt, content: a}}, {say: Done.}]
  run:
    - claude -p go --output-format stream-json --verbose --include-hook-events
    - claude -p again --continue --setting-sources project

tool-decisions:
  files:
    deny.json: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: deny, permissionDecisionReason: Not that.}}
    ask.json: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: ask, permissionDecisionReason: Check.}}
    allow.json:
      systemMessage: Changed it.
      hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: allow, updatedInput: {command: touch other}}
    grant.json: {hookSpecificOutput: {hookEventName: PermissionRequest, decision: {behavior: allow}}}
    refuse.json: {hookSpecificOutput: {hookEventName: PermissionRequest, decision: {behavior: deny, message: Never.}}}
    halt.json: {continue: false, stopReason: Enough.}
    decide: |
      #!/bin/sh
      case "$1 $(cat)" in
        pre*two*) echo Blocked. >&2; exit 2 ;;
        pre*one*) echo Broken. >&2; exit 1 ;;
        pre*denied*) cat deny.json ;;
        pre*asked*) cat ask.json ;;
        pre*allowed*) cat allow.json ;;
        request*granted*) cat grant.json ;;
        request*refused*) cat refuse.json ;;
        post*halted*) cat halt.json ;;
      esac
    $config/settings.json:
      hooks:
        PreToolUse:
          - {matcher: Bash|Edit, hooks: [{type: command, command: ./decide pre}]}
          - {matcher: 'Wri.*', hooks: [{type: command, command: exit 2}]}
        PermissionRequest: [{matcher: '*', hooks: [{type: command, command: ./decide request}]}]
        PostToolUse: [{hooks: [{type: command, command: ./decide post}]}]
  steps:
    - shell: echo two
    - shell: echo one
    - shell: echo denied
    - shell: echo asked
    - shell: touch allowed
    - shell: touch granted
    - shell: touch refused
    - write: {path: a.txt, content: a}
    - shell: echo halted
    - say: Never.
  run: claude -p go --output-format stream-json --verbose

blocked-prompt:
  run:
    - cmd:
        [claude, -p, go, --output-format, stream-json, --verbose, --settings,
         {hooks: {UserPromptSubmit: [{hooks: [{type: command, command: echo No. >&2; exit 2}]}]}}]
    - cmd:
        [claude, -p, go, --output-format, stream-json, --verbose, --settings,
         {hooks: {UserPromptSubmit: [{hooks: [{type: command, command: 'echo ''{"continue": false, "stopReason": "Halt."}'''}]}]}}]

stop-feedback:
  script: {turns: [{reply: First.}, {when: {prompt: Run the tests.}, reply: Second.}]}
  files:
    $config/settings.json:
      hooks: {Stop: [{hooks: [{type: command, command: grep -q Second || ! echo Run the tests. >&2 || exit 2}]}]}
  run: claude -p go --output-format stream-json --verbose

stop-for-ever:
  files:
    $config/settings.json: {hooks: {Stop: [{hooks: [{type: command, command: 'echo ''{"decision": "block", "reason": "More."}'''}]}]}}
  run: claude -p go --output-format stream-json --verbose

callbacks:
  steps: [{shell: echo allowed}, {shell: echo denied}, {shell: echo broken}, {say: Done.}]
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose
    answer:
      - when: {request_id: $>id, request: {callback_id: pre, input: {tool_input: {command: echo denied}}}}
        do:
          send:
            type: control_response
            response:
              subtype: success
              request_id: $id
              response: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: deny, permissionDecisionReason: Not that.}}
      - when: {request_id: $>id, request: {callback_id: pre, input: {tool_input: {command: echo broken}}}}
        do: {send: {type: control_response, response: {subtype: error, request_id: $id, error: It broke.}}}
      - when: {type: control_request, request_id: $>id}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {}}}}
    talk:
      - send:
          type: control_request
          request_id: first
          request:
            subtype: initialize
            hooks:
              UserPromptSubmit: [{matcher: null, hookCallbackIds: [prompt]}]
              PreToolUse: [{matcher: Bash, hookCallbackIds: [pre]}, {matcher: Write, hookCallbackIds: [never]}]
              PostToolUse: [{matcher: null, hookCallbackIds: [post]}]
              Stop: [{matcher: null, hookCallbackIds: [stop]}]
      - expect: {type: control_response}
      - send: {type: user, message: {role: user, content: go}}
      - expect: {type: result}

stop-failure:
  steps: [{fail: rate_limit}]
  files: {$config/settings.json: {hooks: {StopFailure: [{hooks: [{type: command, command: $hook; touch $root/ran}]}]}}}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose
    talk: [{send: {type: user, message: {role: user, content: go}}}, {expect: {type: result}}, {exists: $root/ran}]

# Each hook writes a file of its own, since the real CLI runs them at once.
exec-form:
  files:
    note: "#!/bin/sh\nout=$1; shift; printf '[%s]\\n' \"$@\" >> $out\n"
    no args: "#!/bin/sh\necho ran >> empty.txt\n"
    guard.sh: echo ran >> guard.txt
    $config/settings.json:
      hooks:
        PreToolUse:
          - hooks:
              - {type: command, command: bash, args: [guard.sh]}
              - {type: command, command: ./no args, args: []}
              - {type: command, command: touch split.txt, args: []}
              - {type: command, command: ./note, args: [literal.txt, $(touch run.txt), a b, '', '*', '~', $HOME, '${HOME}']}
              - type: command
                command: ${CLAUDE_PROJECT_DIR}/note
                args: [places.txt, '${CLAUDE_PROJECT_DIR}/a:${CLAUDE_PROJECT_DIR}', $CLAUDE_PROJECT_DIR, '${CLAUDE_PROJECT_DIR:-x}']
              - {type: command, command: ./note, args: [twice.txt, a]}
              - {type: command, command: ./note, args: [twice.txt, a], timeout: 50}
              - {type: command, command: ./note, args: [shell.txt, a], shell: powershell}
              - {type: command, command: echo ran >> same.txt}
              - {type: command, command: echo ran >> same.txt, shell: bash}
              - {type: command, command: echo ran >> conditions.txt, if: Bash(echo *)}
              - {type: command, command: echo ran >> conditions.txt, if: Bash}
              - {type: command, command: echo ran >> conditions.txt, if: Write}
              - {type: command, command: echo ran >> blank-condition.txt, if: ''}
              - {type: command, command: echo ran >> once.txt, once: true}
        Stop: [{hooks: [{type: command, command: touch no-tool.txt, if: Bash}]}]
  steps: [{shell: echo $(touch refused.txt)}, {shell: echo again}, {say: Done.}]
  run: claude -p go --permission-mode dontAsk

handler-failures:
  files:
    $config/settings.json:
      hooks:
        PreToolUse:
          - hooks:
              - {type: command, if: Bash(echo 1), command: sh, args: [-c, echo No. >&2; exit 2]}
              - {type: command, if: Bash(echo 2), command: no-such-program, args: [a]}
              - {type: command, if: Bash(echo 3), command: touch ran.txt, shell: powershell}
              - {type: command, if: Bash(echo 4), command: touch, args: [ran.txt, '${CLAUDE_PLUGIN_ROOT}']}
              - {type: command, if: Bash(echo 5), command: 'touch ran.txt ${CLAUDE_PLUGIN_DATA}'}
              - {type: command, if: Bash(echo 6), command: echo Broken. >&2; exit 1, onFailure: block}
              - {type: command, if: Bash(echo 7), command: no-such-program, args: [], onFailure: block}
              - {type: command, if: Bash(echo 8), command: sleep 60, timeout: 0.2, onFailure: block}
              - {type: command, if: Bash(echo 9), command: 'true', onFailure: block}
              - {type: command, if: Bash(echo a), command: ./absent, args: []}
              - {type: command, if: Bash(echo b), command: ./plain.txt, args: []}
              - {type: command, if: Bash(echo c), command: exit 126}
              - {type: command, if: Bash(echo d), command: exit 127}
    plain.txt: touch ran.txt
  steps:
    [{shell: echo 1}, {shell: echo 2}, {shell: echo 3}, {shell: echo 4}, {shell: echo 5}, {shell: echo 6}, {shell: echo 7},
     {shell: echo 8}, {shell: echo 9}, {shell: echo a}, {shell: echo b}, {shell: echo c}, {shell: echo d}, {say: Done.}]
  run: claude -p go --output-format stream-json --verbose --include-hook-events

powershell:
  files:
    $root/bin/pwsh: "#!/bin/sh\nprintf '[%s]\\n' \"$@\" > pwsh.txt\n"
    $config/settings.json: {hooks: {Stop: [{hooks: [{type: command, command: touch ran.txt, shell: powershell}]}]}}
  run: claude -p go

invalid-handlers:
  files:
    skipped.json:
      hooks:
        Stop:
          - hooks:
              - {type: command, command: touch args-text, args: a}
              - {type: command, command: touch, args: [args-number, 1]}
              - {type: command, command: touch args-null, args: null}
              - {type: command, command: touch shell, shell: zsh}
              - {type: command, command: touch condition, if: 3}
              - {type: command, command: touch timeout, timeout: 0}
              - {type: command, command: touch on-failure, onFailure: x}
              - {type: command, command: touch once, once: 1}
              - {command: touch untyped}
              - {type: command, command: touch unknown-key, novelty: 1}
          - {matcher: 3, hooks: [{type: command, command: touch matcher}]}
          - {hooks: [{type: command, command: touch valid}]}
        SessionStart: 3
    guard.json:
      hooks:
        PreToolUse: [{hooks: [{type: command, command: bash, args: guard.sh}]}]
        Stop: [{hooks: [{type: command, command: touch beside-guard}]}]
    group.json:
      hooks:
        PermissionRequest: [{matcher: 3, hooks: []}]
        Stop: [{hooks: [{type: command, command: touch beside-group}]}]
  steps: [{shell: echo $(touch refused.txt)}, {say: Done.}]
  run:
    - {cmd: claude -p go --settings skipped.json, stderr: 1}
    - {cmd: claude -p go --settings guard.json, stderr: 1}
    - {cmd: claude -p go --settings group.json, stderr: 1}
