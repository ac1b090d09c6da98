exec:
  steps: [{think: Hm.}, {shell: echo hi}, {say: Done.}]
  run:
    - cmd: codex exec --json -m gpt-5.5 -s danger-full-access hello
      capture: {thread_id: $>thread}
    - codex exec --json -m gpt-5.5 -s danger-full-access resume $thread again

app-server:
  steps: [{tool: {server: calc, name: add, input: {a: 1, b: 2}}}, {say: Done.}]
  files:
    $config/config.toml: |
      [mcp_servers.calc]
      command = "$mcp"
  run:
    cmd: codex app-server
    talk:
      - send: {id: 1, method: initialize, params: {clientInfo: {name: conform, version: "1"}}}
      - expect: {id: 1}
      - send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: never}}
      - expect: {id: 2, result: {thread: {id: $>thread}}}
      - seen: {method: mcpServer/startupStatus/updated, params: {status: ready}}
      - send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: hello}]}}
      - expect: {method: turn/completed}
