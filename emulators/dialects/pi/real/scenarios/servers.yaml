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
    - tool: {server: s, name: notify, input: {method: notifications/progress, params: {progress: 1, total: 2}}}
    - tool: {server: s, name: grow, input: {seconds: 30}}
    - tool: {server: s, name: notify, input: {method: notifications/message, params: {level: info, data: grown}}}
    - tool: {server: s, name: extra, input: {}}
    - tool: {server: s, name: refuse, input: {code: -32602, message: Not that}}
    - tool: {server: s, name: give, input: {content: [], structuredContent: {n: 1}}}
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
    $config/mcp.json:
      mcpServers:
        s:
          command: $full_mcp
          args: ['{"capabilities": {"tools": {"listChanged": true}, "resources": {}, "prompts": {}, "logging": {}}}']
          exposure: direct
  run: pi --mode json --no-session --model anthropic/claude-sonnet-4-6 go

transports:
  steps:
    - tool: {server: moved, name: hang, input: {}}
    - tool: {server: locked, name: ask, input: {method: ping}}
    - tool: {server: locked, name: end, input: {}}
    - tool: {server: locked, name: give, input: {}}
    - say: Done.
  files:
    $config/mcp.json:
      mcpServers:
        moved: {url: $full_mcp_url/moved, timeout: 2, exposure: direct}
        locked: {url: $full_mcp_url/locked, headers: {Authorization: Bearer key}, exposure: direct}
        wrong: {url: $full_mcp_url/locked, headers: {Authorization: Bearer other}, exposure: direct}
        absent: {url: $full_mcp_url/absent, exposure: direct}
        old: {command: $full_mcp, args: ['{"name": "old", "version": "2020-01-01"}'], exposure: direct}
        bare: {command: $full_mcp, args: ['{"name": "bare", "capabilities": {}}'], exposure: direct}
  run:
    cmd: &rpc pi --mode rpc --no-session --model anthropic/claude-sonnet-4-6
    talk: [{expect: {method: notify}}, &go {send: {type: prompt, message: go}}, {expect: {type: agent_settled}}]

cancel:
  steps: [{tool: {server: s, name: hang, input: {}}}]
  files: {$config/mcp.json: {mcpServers: {s: {command: $full_mcp, exposure: direct}}}}
  run: {cmd: *rpc, talk: [*go, {exists: $logs/hanging}, {send: {type: abort}}, {expect: {command: abort}}]}

stateless:
  steps:
    - tool: {server: s, name: ask, input: {method: roots/list}}
    - say: Done.
  files:
    $config/mcp.json:
      mcpServers:
        s: {command: $full_mcp, args: ['{"version": "2026-07-28", "capabilities": {"tools": {}}}'], exposure: direct}
  run: pi --mode json --no-session --model anthropic/claude-sonnet-4-6 go
