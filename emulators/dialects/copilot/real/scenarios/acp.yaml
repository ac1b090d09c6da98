_rpc: &rpc {jsonrpc: '2.0'}
_initialize: &initialize {send: {<<: *rpc, id: 101, method: initialize, params: {protocolVersion: 1}}}
_new: &new {send: {<<: *rpc, id: 102, method: session/new, params: {cwd: $work, mcpServers: []}}}
_opened: &opened {expect: {id: 102, result: {sessionId: $>session}}}
_prompt: &prompt {<<: *rpc, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: go}]}}

permissions:
  files: {a.txt: one}
  script:
    default:
      steps:
        - think: Looking.
        - say: First a look.
        - shell: ls
        - shell: ls
        - shell: touch a
        - shell: true; rm a
        - write: {path: b.txt, content: "x\n"}
        - edit: {path: a.txt, old: one, new: two}
        - read: a.txt
        - read: ../out.txt
        - say: Never said.
  run:
    cmd: copilot --acp --allow-tool shell(touch) --deny-tool shell(rm)
    answer:
      - when: {method: session/request_permission, id: $>id, params: {toolCall: {kind: read}}}
        do: {send: {<<: *rpc, id: $id, result: {outcome: {outcome: selected, optionId: reject_once}}}}
      - when: {method: session/request_permission, id: $>id}
        do: {send: {<<: *rpc, id: $id, result: {outcome: {outcome: selected, optionId: allow_always}}}}
    talk: [*initialize, {expect: {id: 101}}, *new, *opened, {send: {<<: *prompt, id: 103}}, {expect: {id: 103}}]

steps:
  files: {a.txt: one}
  script:
    turns:
      - steps:
          - retry: server
          - tool: {server: calc, name: add, input: {a: 1, b: 2}}
          - subagent: {name: helper, task: Look around., steps: [{read: a.txt}, {say: Nothing here.}]}
          - parallel: [{write: {path: b.txt, content: x}}, {edit: {path: a.txt, old: one, new: two}}]
          - say: The start.
          - fail: refusal
  run:
    cmd: copilot --acp --allow-tool write
    answer:
      - when: {method: session/request_permission, id: $>id}
        do: {send: {<<: *rpc, id: $id, result: {outcome: {outcome: selected, optionId: allow_once}}}}
    talk:
      - *initialize
      - expect: {id: 101}
      - send: {<<: *rpc, id: 102, method: session/new, params: {cwd: $work, mcpServers: [{type: http, name: calc, url: $mcp_url, headers: []}]}}
      - *opened
      - send: {<<: *prompt, id: 103}
      - expect: {id: 103}

sessions:
  script:
    turns:
      - {steps: [{shell: echo hi}, {say: Done.}], usage: {input: 100, output: 7, cache_read: 20}}
      - steps: [{fail: invalid_request}]
      - steps: [{shell: touch waits; sleep 20}]
  run:
    cmd: copilot --acp
    talk:
      - *initialize
      - expect: {id: 101}
      - *new
      - *opened
      - send: {<<: *rpc, id: 1, method: session/set_config_option, params: {sessionId: $session, configId: allow_all, value: 'on'}}
      - expect: {id: 1}
      - send: {<<: *prompt, id: 2}
      - expect: {id: 2}
      - send: {<<: *prompt, id: 3}
      - expect: {id: 3}
      - send: {<<: *prompt, id: 4}
      - exists: waits
      - send: {<<: *rpc, method: session/cancel, params: {sessionId: $session}}
      - expect: {id: 4}
      - send: {<<: *rpc, id: 5, method: session/list, params: {}}
      - expect: {id: 5}
      - send: {<<: *rpc, id: 6, method: session/set_mode, params: {sessionId: $session, modeId: other}}
      - expect: {id: 6}
      - send: {<<: *rpc, id: 7, method: session/fork, params: {sessionId: $session, cwd: $work}}
      - expect: {id: 7}
      - send: {<<: *rpc, id: 8, method: session/close, params: {sessionId: $session}}
      - expect: {id: 8}
      - send: {<<: *rpc, id: 9, method: session/load, params: {sessionId: $uuid1, cwd: $work, mcpServers: []}}
      - expect: {id: 9}
      - send: {<<: *rpc, id: 10, method: session/load, params: {sessionId: $session, cwd: $work, mcpServers: []}}
      - expect: {id: 10}
