_server: &server {cmd: copilot --headless --no-auto-update --stdio, framed: true}
_setup: &setup {sessionId: $uuid1, model: gpt-4.1, requestPermission: true, provider: {baseUrl: $stub/v1}}
_idle: &idle {expect: {params: {event: {type: session.idle}}}}
_rpc: &rpc {jsonrpc: '2.0'}
_go: &go {send: {<<: *rpc, id: 2, method: session.send, params: {sessionId: $uuid1, prompt: go}}}
_decide: &decide {<<: *rpc, id: 9, method: session.permissions.handlePendingPermissionRequest}
_approve: &approve
  when: {params: {event: {type: permission.requested, data: {requestId: $>request}}}}
  do: {send: {<<: *decide, params: {sessionId: $uuid1, requestId: $request, result: {kind: approve-once}}}}

sessions:
  script:
    turns:
      - when: {system: Be brief., schema: true, effort: high}
        usage: {input: 100, output: 7}
        steps: [{think: Looking.}, {answer: {good: true}}]
      - {when: {turn: 2, model: other}, steps: [{fail: invalid_request}]}
  run:
    <<: *server
    talk:
      - send: {<<: *rpc, id: 10, method: connect, params: {}}
      - expect: {id: 10}
      - send: {<<: *rpc, id: 11, method: session.sendAndWait, params: {}}
      - expect: {id: 11}
      - send: {<<: *rpc, id: 12, method: auth.getStatus, params: {}}
      - expect: {id: 12}
      - send: {<<: *rpc, id: 13, method: session.resume, params: {sessionId: $uuid2}}
      - expect: {id: 13}
      - send:
          <<: *rpc
          id: 1
          method: session.create
          params: {<<: *setup, streaming: true, reasoningEffort: high, systemMessage: {content: Be brief.}}
      - expect: {id: 1}
      - send:
          <<: *rpc
          id: 2
          method: session.send
          params: {sessionId: $uuid1, prompt: go, responseFormat: {type: json_schema, jsonSchema: {name: a, schema: {type: object}}}}
      - *idle
      - send: {<<: *rpc, id: 3, method: session.detach, params: {sessionId: $uuid1}}
      - expect: {id: 3}
      - send: {<<: *rpc, id: 4, method: session.list, params: {}}
      - expect: {id: 4}
      - send: {<<: *rpc, id: 5, method: session.resume, params: {<<: *setup, model: other, reasoningEffort: high}}
      - expect: {id: 5}
      - send: {<<: *rpc, id: 6, method: session.send, params: {sessionId: $uuid1, prompt: again}}
      - *idle
      - cut: stdout

permissions:
  files: {a.txt: one}
  steps:
    - shell: echo a && git status --short
    - write: {path: b.txt, content: "x\n"}
    - edit: {path: a.txt, old: one, new: two}
    - read: ../out.txt
    - tool: {name: own, input: {a: 1}}
    - ask: {question: Which?, options: [this, that]}
    - read: a.txt
    - say: Never said.
  run:
    <<: *server
    answer:
      - when: {params: {event: {type: permission.requested, data: {requestId: $>request, promptRequest: {intention: Create file}}}}}
        do: {send: {<<: *decide, params: {sessionId: $uuid1, requestId: $request, result: {kind: reject, feedback: Not now.}}}}
      - when: {params: {event: {type: permission.requested, data: {requestId: $>request, promptRequest: {kind: path}}}}}
        do: {send: {<<: *decide, params: {sessionId: $uuid1, requestId: $request, result: {kind: user-not-available}}}}
      - when: {params: {event: {type: permission.requested, data: {requestId: $>request, promptRequest: {kind: read}}}}}
        do: {send: {<<: *decide, params: {sessionId: $uuid1, requestId: $request, result: {kind: reject}}}}
      - *approve
      - when: {params: {event: {type: external_tool.requested, data: {requestId: $>request}}}}
        do:
          send:
            <<: *rpc
            id: 8
            method: session.tools.handlePendingToolCall
            params: {sessionId: $uuid1, requestId: $request, result: {textResultForLlm: five, resultType: success}}
      - when: {method: userInput.request, id: $>id}
        do: {send: {<<: *rpc, id: $id, result: {answer: that, wasFreeform: false}}}
    talk:
      - send:
          <<: *rpc
          id: 1
          method: session.create
          params: {<<: *setup, requestUserInput: true, tools: [{name: own, description: Adds., parameters: {type: object}}]}
      - expect: {id: 1}
      - *go
      - *idle
      - cut: stdout

steering-and-abort:
  files: {a.txt: one}
  script:
    turns:
      - steps: [{read: a.txt}, {say: Never said.}]
      - {when: {prompt: turn left}, reply: Turned.}
      - {when: {prompt: later}, steps: [{shell: touch waits; sleep 20}]}
  run:
    <<: *server
    talk:
      - send: {<<: *rpc, id: 1, method: session.create, params: *setup}
      - expect: {id: 1}
      - *go
      - &asked {expect: {params: {event: {type: permission.requested, data: {requestId: $>request}}}}}
      - send: {<<: *rpc, id: 3, method: session.send, params: {sessionId: $uuid1, prompt: later}}
      - expect: {id: 3}
      - send: {<<: *rpc, id: 4, method: session.send, params: {sessionId: $uuid1, prompt: turn left, mode: immediate}}
      - expect: {id: 4}
      - &approved {send: {<<: *decide, params: {sessionId: $uuid1, requestId: $request, result: {kind: approve-once}}}}
      - *asked
      - *approved
      - exists: waits
      - send: {<<: *rpc, id: 5, method: session.abort, params: {sessionId: $uuid1}}
      - *idle
      - seen: {id: 5}
      - cut: stdout

hooks:
  files:
    a.txt: one
    $config/mcp-config.json: {mcpServers: {calc: {command: $mcp, args: []}}}
  steps: [{shell: echo hi}, {read: a.txt}, {say: Done.}]
  run:
    <<: *server
    answer:
      - *approve
      - when: {method: hooks.invoke, id: $>id, params: {hookType: preToolUse, input: {toolName: bash}}}
        do: {send: {<<: *rpc, id: $id, result: {output: {permissionDecision: deny, permissionDecisionReason: Not that.}}}}
      - when: {method: hooks.invoke, id: $>id}
        do: {send: {<<: *rpc, id: $id, result: {output: null}}}
    talk:
      - send: {<<: *rpc, id: 1, method: session.create, params: {<<: *setup, hooks: true}}
      - expect: {id: 1}
      - *go
      - *idle
      - send: {<<: *rpc, id: 3, method: session.detach, params: {sessionId: $uuid1}}
      - expect: {id: 3}
      - send: {<<: *rpc, id: 4, method: session.delete, params: {sessionId: $uuid1}}
      - expect: {id: 4}
      - cut: stdout
