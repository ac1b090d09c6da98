_listen: &listen claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio
_go: &go {send: {type: user, message: {role: user, content: go}}}
_interrupt: &interrupt {send: {type: control_request, request_id: stop, request: {subtype: interrupt}}}
_result: &result {expect: {type: result}}
_response: &response {expect: {type: control_response}}

requests:
  run:
    cmd: *listen
    talk:
      - send: {type: control_request, request_id: a, request: {subtype: initialize, agents: {critic: {description: Objects., prompt: Object.}}}}
      - *response
      - send: {type: control_request, request_id: b, request: {subtype: list_models}}
      - *response
      - send: {type: control_request, request_id: c, request: {subtype: set_model, model: haiku}}
      - *response
      - send: {type: control_request, request_id: d, request: {subtype: set_permission_mode, mode: acceptEdits}}
      - expect: {subtype: status}
      - send: {type: control_request, request_id: e, request: {subtype: set_permission_mode, mode: bypassPermissions}}
      - *response
      - send: {type: control_request, request_id: f, request: {subtype: set_permission_mode, mode: x}}
      - *response
      - send: {type: control_request, request_id: g, request: {subtype: set_max_thinking_tokens, max_thinking_tokens: 5000}}
      - *response
      - send: {type: control_request, request_id: h, request: {subtype: novelty}}
      - *response
      - *interrupt
      - *response
      - *go
      - *result

interrupts:
  script:
    turns:
      - steps: [{say: Thinking.}, {sleep: 120}, {say: Never.}]
        usage: {input: 100, output: 20}
      - steps: [{shell: touch $root/started; sleep 120}, {say: Never.}]
      - steps: [{write: {path: a.txt, content: a}}, {say: Never.}]
      - reply: Still here.
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio --allowedTools Bash
    env: {CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1'}
    talk:
      - send: {type: user, uuid: $uuid1, message: {role: user, content: one}}
      - expect: {type: assistant}
      - *interrupt
      - expect: {state: cancelled}
      - send: {type: user, message: {role: user, content: two}}
      - exists: $root/started
      - *interrupt
      - *result
      - send: {type: user, message: {role: user, content: three}}
      - expect: {type: control_request}
      - *interrupt
      - *result
      - send: {type: user, message: {role: user, content: four}}
      - *result

steering-joins:
  script:
    turns:
      - steps: [{write: {path: a.txt, content: a}}, {say: Never.}]
      - {when: {prompt: instead}, reply: Changed course.}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio --replay-user-messages
    talk:
      - send: {type: user, uuid: $uuid1, message: {role: user, content: go}}
      - expect: {type: control_request, request_id: $>id}
      - send: {type: user, uuid: $uuid2, message: {role: user, content: do this instead}}
      - expect: {state: queued}
      - send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}
      - *result
  compare: $config/projects/*/*.jsonl

steering-queues:
  script:
    turns:
      - steps: [{say: First.}, {wait: {file: $root/go}}, {say: Finished.}]
      - {when: {prompt: "two\nthree"}, reply: Both.}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --replay-user-messages
    talk:
      - send: {type: user, uuid: $uuid1, message: {role: user, content: one}}
      - expect: {type: assistant}
      - send: {type: user, uuid: $uuid2, message: {role: user, content: two}}
      - send: {type: user, uuid: $uuid3, message: {role: user, content: three}}
      - send: {type: user, uuid: $uuid4, message: {role: user, content: four}}
      - expect: {state: queued, command_uuid: $uuid4}
      - send: {type: control_request, request_id: a, request: {subtype: cancel_async_message, message_uuid: $uuid4}}
      - *response
      - touch: $root/go
      - *result
      - *result

signals:
  script: {default: {steps: [{say: Thinking it over again.}, {sleep: 120}], usage: {input: 100, output: 20}}}
  run:
    - {cmd: *listen, talk: [*go, {expect: {type: assistant}}, {signal: SIGINT}]}
    - {cmd: *listen, talk: [*go, {expect: {type: assistant}}, {signal: SIGTERM}]}
    - {cmd: *listen, talk: [*go, {expect: {type: assistant}}, {signal: SIGHUP}]}

commands:
  script: {turns: [{when: {prompt: /goal the tests pass}, reply: They pass.}], default: {reply: ok}}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose
    talk:
      - send: {type: user, message: {role: user, content: /goal the tests pass}}
      - *result
      - send: {type: user, message: {role: user, content: /goal}}
      - *result
      - send: {type: user, message: {role: user, content: /clear}}
      - *result
      - send: {type: user, message: {role: user, content: /compact}}
      - *result
      - *go
      - *result
