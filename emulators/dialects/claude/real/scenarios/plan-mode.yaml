_allow: &allow
  - when: {type: control_request, request_id: $>id}
    do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}}
_plan: &plan {send: {type: control_request, request_id: mode, request: {subtype: set_permission_mode, mode: plan}}}
_get: &get {send: {type: control_request, request_id: get, request: {subtype: get_plan}}}
_result: &result {expect: {type: result}}

approval:
  files: {$config/settings.json: {hooks: {PreToolUse: [{matcher: ExitPlanMode, hooks: [{type: command, command: $hook}]}]}}}
  script:
    turns:
      - steps:
          - {tool: {name: ExitPlanMode}, expect: failed}
          - tool: {name: EnterPlanMode}
          - {tool: {name: ExitPlanMode, input: {plan: Not in a file.}}, expect: failed}
          - tool: {name: ExitPlanMode}
          - say: Left.
      - when: {regex: 'write /(?P<path>\S+)'}
        steps:
          - write: {path: {template: '/{path}'}, content: The plan.}
          - read: {template: '/{path}'}
          - tool: {name: ExitPlanMode}
          - say: Approved.
        usage: {input: 100, output: 10}
      - steps: [{tool: {name: ExitPlanMode}}, {say: Approved with changes.}]
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio --permission-mode acceptEdits
      answer: *allow
      talk:
        - *get
        - expect: {type: control_response}
        - send: {type: user, message: {role: user, content: go}}
        - expect: {tool_use_result: {filePath: $>path}}
        - *result
        - *plan
        - expect: {subtype: status}
        - send: {type: user, message: {role: user, content: write $path}}
        - *result
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio --permission-mode plan --continue
      talk:
        - send: {type: user, message: {role: user, content: again}}
        - expect: {type: control_request, request_id: $>id}
        - send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow, updatedInput: {plan: A better plan.}}}}
        - *result
        - *get
        - expect: {type: control_response}

folder:
  files: {.claude/settings.json: {plansDirectory: docs/plans}}
  steps: [{tool: {name: ExitPlanMode, input: {plan: Not in a file.}}, expect: failed}, {say: Done.}]
  run: claude -p go --output-format stream-json --verbose --permission-mode plan --permission-prompt-tool stdio
