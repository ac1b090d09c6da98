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
    $config/opencode.json:
      mcp:
        s:
          type: local
          command: [$full_mcp, '{"capabilities": {"tools": {"listChanged": true}, "resources": {}, "prompts": {}, "logging": {}}}']
  run: opencode run --format json --title Test go

transports:
  git: false
  steps:
    - tool: {server: moved, name: hang, input: {}}
    - tool: {server: locked, name: ask, input: {method: ping}}
    - tool: {server: sse, name: ask, input: {method: ping}}
    - say: Done.
  files:
    $config/opencode.json:
      mcp:
        moved: {type: remote, url: $full_mcp_url/moved, timeout: 4000}
        locked: {type: remote, url: $full_mcp_url/locked, headers: {Authorization: Bearer key}}
        sse: {type: remote, url: $full_mcp_url/sse}
        wrong: {type: remote, url: $full_mcp_url/locked, oauth: false}
        absent: {type: remote, url: $full_mcp_url/absent}
        old: {type: local, command: [$full_mcp, '{"name": "old", "version": "2020-01-01"}']}
        bare: {type: local, command: [$full_mcp, '{"name": "bare", "capabilities": {}}']}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: GET $url/mcp
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: {parts: [{type: text, text: go}]}}
      - http: GET $url/session/$session/message
      - signal: SIGTERM
