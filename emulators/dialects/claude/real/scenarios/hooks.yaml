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
