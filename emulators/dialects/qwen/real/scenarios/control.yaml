# The two-way protocol of `--input-format stream-json`.

_commands:
  - &two-way qwen --input-format stream-json -o stream-json --approval-mode default
  - &initialize {send: {type: control_request, request_id: i, request: {subtype: initialize}}}
  - &go {send: {type: user, message: {role: user, content: [{type: text, text: go}]}}}

approvals:
  script:
    default:
      usage: {input: 10, output: 1}
      steps:
        - shell: ls
        - shell: touch one
        - shell: touch two
        - shell: touch three
        - write: {path: a.txt, content: a}
        - read: $home/out.txt
        - say: Done.
  run:
    - cmd: *two-way
      answer:
        - when: {request_id: $>id, request: {input: {command: touch one}}}
          do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow, updatedInput: {command: touch other}}}}}
        - when: {request_id: $>id, request: {input: {command: touch two}}}
          do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: deny, message: Not two.}}}}
        - when: {request_id: $>id, request: {tool_name: write_file}}
          do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}}
        - when: {type: control_request, request_id: $>id}
          do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: deny}}}}
      talk: [*initialize, {expect: {type: control_response}}, *go, {expect: {type: result}}]

requests:
  script:
    turns:
      - {when: {model: other, effort: low}, steps: [{shell: touch a}, {say: One.}], usage: {input: 10, output: 1}}
      - {reply: Two., usage: {input: 20, output: 2}}
  run:
    - cmd: *two-way
      stderr: 1
      talk:
        - *initialize
        - expect: {type: control_response}
        - send: {type: control_request, request_id: a, request: {subtype: set_permission_mode, mode: yolo}}
        - expect: {type: control_response}
        - send: {type: control_request, request_id: b, request: {subtype: set_permission_mode, mode: wild}}
        - expect: {type: control_response}
        - send: {type: control_request, request_id: c, request: {subtype: nonsense}}
        - expect: {type: control_response}
        - send: {type: control_request, request_id: d, request: {subtype: mcp_server_status}}
        - expect: {type: control_response}
        - send: {type: control_request, request_id: e, request: {subtype: supported_commands}}
        - expect: {type: control_response}
        - send: {type: control_request, request_id: f, request: {subtype: set_model, model: other}}
        - expect: {type: control_response}
        - send: {type: control_request, request_id: g, request: {subtype: set_effort, effort: low}}
        - expect: {type: control_response}
        - *go
        - expect: {type: result}
        - *go
        - expect: {type: result}
        - send: not JSON

interrupt:
  script:
    turns:
      - steps: [{shell: touch started; tail -f /dev/null}]
      - steps: [{say: Thinking}, {wait: {file: $root/never}}]
      - {reply: Back., usage: {input: 10, output: 1}}
  run:
    - cmd: qwen --input-format stream-json -o stream-json --yolo --include-partial-messages
      talk:
        - *initialize
        - expect: {type: control_response}
        - *go
        - exists: started
        - send: {type: control_request, request_id: a, request: {subtype: interrupt}}
        - expect: {type: result}
        - *go
        - expect: {event: {delta: {text: Thinking}}}
        - send: {type: control_request, request_id: b, request: {subtype: interrupt}}
        - expect: {type: result}
        - *go
        - expect: {type: result}

permission-hook:
  files:
    $config/settings.json:
      hooks:
        PermissionRequest:
          - sequential: true
            hooks:
              - type: command
                command: >-
                  $hook --match one --stdout '{"hookSpecificOutput": {"decision": {"behavior": "allow"}}}'
              - type: command
                command: >-
                  $hook --match two --stdout '{"hookSpecificOutput": {"decision": {"behavior": "deny", "message": "Not two."}}}'
  script:
    default: {steps: [{shell: touch one}, {shell: touch two}, {say: Done.}], usage: {input: 10, output: 1}}
  run:
    - {cmd: *two-way, talk: [*go, {expect: {type: result}}]}

auto-and-plan:
  script:
    default:
      usage: {input: 10, output: 1}
      steps: [{write: {path: a.txt, content: a}}, {shell: git status --short}, {shell: touch b}, {say: Done.}]
  run:
    - cmd: qwen --input-format stream-json -o stream-json
      talk:
        - *initialize
        - expect: {type: control_response}
        - *go
        - expect: {type: result}
        - send: {type: control_request, request_id: a, request: {subtype: set_permission_mode, mode: plan}}
        - *go
        - expect: {type: result}

approval-endings:
  script:
    default:
      steps: [{shell: touch a}, {shell: touch b}, {parallel: [{shell: touch c}, {shell: touch d}]}, {shell: touch e}, {say: Done.}]
  run:
    - cmd: *two-way
      answer:
        - when: {request_id: $>id, request: {input: {command: touch a}}}
          do: {send: {type: control_response, response: {subtype: error, request_id: $id, error: Broken.}}}
        - when: {request_id: $>id, request: {input: {command: "$~touch [cd]"}}}
          do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}}
        - when: {request: {input: {command: touch e}}}
          do: {send: {type: control_request, request_id: a, request: {subtype: interrupt}}}
      talk:
        - send: {type: control_request, request_id: i, request: {subtype: initialize, timeout: {canUseTool: 1000}}}
        - expect: {type: control_response}
        - *go
        - expect: {type: result}
