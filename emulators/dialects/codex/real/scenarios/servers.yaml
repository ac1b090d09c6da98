_moves:
  - &hello {send: {id: 1, method: initialize, params: {clientInfo: {name: conform, version: "1"}}}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &open
    send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: on-request}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}
  - &ready {seen: {params: {name: s, status: ready}}}
  - &go {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}}
  - &done {expect: {method: turn/completed}}

requests:
  steps:
    - tool: {server: s, name: ask, input: {method: roots/list}}
    - tool: {server: s, name: ask, input: {method: sampling/createMessage, params: {messages: [], maxTokens: 1}}}
    - tool:
        server: s
        name: ask
        input:
          method: elicitation/create
          params: &form {message: Name, requestedSchema: {type: object, properties: {name: {type: string}}}}
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {message: Sure, requestedSchema: {type: object, properties: {}}}}}
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {mode: url, message: Open, url: "http://localhost/", elicitationId: e}}}
    - tool: {server: s, name: notify, input: {method: notifications/progress, params: {progress: 1, total: 2}}}
    - tool: {server: s, name: grow, input: {}}
    - tool: {server: s, name: notify, input: {method: notifications/message, params: {level: info, data: grown}}}
    - tool: {server: s, name: extra, input: {}}
    - tool: {server: s, name: refuse, input: {code: -32602, message: Not that}}
    - tool: {server: s, name: give, input: {content: [], structuredContent: {n: 1}}}
    - tool: {server: s, name: typed, input: {content: [{type: text, text: one}], structuredContent: {n: one}}}
    - tool: {server: s, name: typed, input: {content: [{type: text, text: one}]}}
    - tool: {server: s, name: give, input: {}}
    - tool: {name: list_mcp_resources, input: {}}
    - tool: {name: list_mcp_resources, input: {server: s}}
    - tool: {name: list_mcp_resources, input: {server: absent}}
    - tool: {name: read_mcp_resource, input: {server: s, uri: "note://one"}}
    - tool: {name: read_mcp_resource, input: {server: s, uri: "note://absent"}}
    - tool: {name: read_mcp_resource, input: {server: absent, uri: "note://one"}}
    - tool: {name: list_mcp_resource_templates, input: {}}
    - tool: {server: s, name: end, input: {}}
    - tool: {server: s, name: give, input: {}}
    - say: Done.
  files:
    $config/config.toml: |
      [mcp_servers.s]
      command = "$full_mcp"
      args = ['{"capabilities": {"tools": {"listChanged": true}, "resources": {}, "prompts": {}, "logging": {}}}']
      required = true
  run:
    - cmd: codex app-server
      answer:
        - when: {id: $>request, params: {message: Open}}
          do: {send: {id: $request, error: {code: -32601, message: "no"}}}
        - when: {id: $>request, method: mcpServer/elicitation/request}
          do: {send: {id: $request, result: {action: accept, content: {name: A}}}}
      talk:
        - *hello
        - *greeted
        - *open
        - *opened
        - *ready
        - send:
            id: call
            method: mcpServer/tool/call
            params: {threadId: $thread, server: s, tool: ask, arguments: {method: elicitation/create, params: *form}}
        - expect: {id: call}
        - *go
        - *done

unattended:
  steps:
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: *form}}
    - tool:
        server: s
        name: ask
        input: {method: elicitation/create, params: {message: Sure, requestedSchema: {type: object, properties: {}}}}
  files:
    $config/config.toml: |
      [mcp_servers.s]
      command = "$full_mcp"
      args = ['{"version": "2026-07-28", "capabilities": {"tools": {}}}']
      required = true
  run:
    - codex exec --json -m gpt-5.5 go
    - codex exec --json -m gpt-5.5 -c approval_policy=never go
    - codex exec --json -m gpt-5.5 --dangerously-bypass-approvals-and-sandbox go

transports:
  steps:
    - tool: {server: moved, name: hang, input: {}}
    - tool: {server: locked, name: ask, input: {method: ping}}
    - tool: {server: locked, name: end, input: {}}
    - tool: {server: locked, name: give, input: {}}
    - say: Done.
  files:
    $config/config.toml: |
      [mcp_servers]
      moved = {url = "$full_mcp_url/moved", tool_timeout_sec = 1, required = true}
      locked = {url = "$full_mcp_url/locked", bearer_token_env_var = "OWN_TOKEN", required = true}
      old = {command = "$full_mcp", args = ['{"name": "old", "version": "2020-01-01"}'], required = true}
      bare = {command = "$full_mcp", args = ['{"name": "bare", "capabilities": {}}'], required = true}
  env: {OWN_TOKEN: key}
  run: codex exec --json -m gpt-5.5 go
