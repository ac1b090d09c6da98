_run: &run claude --input-format stream-json --output-format stream-json --verbose --allowedTools mcp__s,mcp__moved,mcp__locked,mcp__sse
_go: &go {send: {type: user, message: {role: user, content: go}}}
_done: &done {expect: {type: result}}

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
    - tool: {name: ListMcpResourcesTool, input: {}}
    - tool: {name: ListMcpResourcesTool, input: {server: s}}
    - tool: {name: ListMcpResourcesTool, input: {server: absent}}
    - tool: {name: ReadMcpResourceTool, input: {server: s, uri: "note://one"}}
    - tool: {name: ReadMcpResourceTool, input: {server: s, uri: "note://absent"}}
    - tool: {name: ReadMcpResourceTool, input: {server: absent, uri: "note://one"}}
    - tool: {server: s, name: end, input: {}}
    - tool: {server: s, name: give, input: {}}
    - say: Done.
  files:
    .mcp.json:
      mcpServers: {s: {command: $full_mcp, args: ['{"capabilities": {"tools": {"listChanged": true}, "resources": {}, "prompts": {}, "logging": {}}}']}}
  run:
    - claude -p go --output-format stream-json --verbose --allowedTools mcp__s --add-dir $home

prompts:
  script: {turns: [{when: {prompt: Say hello.}, reply: Hello., times: 2}]}
  files:
    .mcp.json: {mcpServers: {s: {command: $full_mcp, args: ['{"capabilities": {"prompts": {}}}']}}}
  run:
    cmd: *run
    talk:
      - send: {type: user, message: {role: user, content: /mcp__s__greet you}}
      - *done
      - send: {type: user, message: {role: user, content: "/s:greet (MCP) me"}}
      - *done
      - send: {type: control_request, request_id: a, request: {subtype: initialize}}
      - expect: {type: control_response}
      - cut: stdout

transports:
  steps:
    - tool: {server: moved, name: hang, input: {}}
    - tool: {server: locked, name: ask, input: {method: ping}}
    - tool: {server: locked, name: end, input: {}}
    - tool: {server: locked, name: give, input: {}}
    - tool: {server: sse, name: ask, input: {method: ping}}
    - say: Done.
  files:
    .mcp.json:
      mcpServers:
        moved: {type: http, url: $full_mcp_url/moved, timeout: 2000}
        locked: {type: http, url: $full_mcp_url/locked, headers: {Authorization: Bearer key}}
        sse: {type: sse, url: $full_mcp_url/sse}
        wrong: {type: http, url: $full_mcp_url/locked, headers: {Authorization: Bearer other}}
        absent: {type: http, url: $full_mcp_url/absent}
        old: {command: $full_mcp, args: ['{"name": "old", "version": "2020-01-01"}']}
        bare: {command: $full_mcp, args: ['{"name": "bare", "capabilities": {}}']}
  run:
    cmd: *run
    talk:
      - *go
      - *done
      - send: {type: control_request, request_id: a, request: {subtype: mcp_status}}
      - expect: {type: control_response}

elicitation:
  steps:
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {<<: *form, message: Name}}}
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {<<: *form, message: Answered}}}
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {<<: *form, message: Blocked}}}
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {<<: *form, message: Changed}}}
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {<<: *form, message: Refused}}}
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {<<: *form, message: Failed}}}
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: {mode: url, message: Open, url: "http://localhost/", elicitationId: e}}}
    - tool: {server: s, name: notify, input: {method: notifications/elicitation/complete, params: {elicitationId: e}}}
    - tool: {server: s, name: hang, input: {}}
  files:
    .mcp.json: {mcpServers: {s: {command: $full_mcp}}}
    $config/settings.json:
      hooks:
        Notification: [{hooks: [{type: command, command: $hook}]}]
        Elicitation:
          - matcher: s
            hooks:
              - type: command
                command: >-
                  $hook --match Answered
                  --stdout '{"hookSpecificOutput": {"hookEventName": "Elicitation", "action": "accept", "content": {"name": "B"}}}'
              - {type: command, command: "! grep -q Blocked || exit 2"}
        ElicitationResult:
          - hooks:
              - type: command
                command: >-
                  $hook --match Changed
                  --stdout '{"hookSpecificOutput": {"hookEventName": "ElicitationResult", "action": "accept", "content": {"name": "C"}}}'
              - {type: command, command: "! grep -q Refused || exit 2"}
  run:
    cmd: *run
    answer:
      - when: {request_id: $>id, request: {subtype: elicitation, message: Failed}}
        do: {send: {type: control_response, response: {subtype: error, request_id: $id, error: "no"}}}
      - when: {request_id: $>id, request: {subtype: elicitation, message: $>text}}
        do:
          send:
            type: control_response
            response: {subtype: success, request_id: $id, response: {action: accept, content: {name: $text}}}
    talk:
      - *go
      - exists: $logs/hanging
      - send: {type: control_request, request_id: a, request: {subtype: interrupt}}
      - *done

stateless:
  steps:
    - tool: {server: s, name: ask, input: {method: elicitation/create, params: *form}}
    - say: Done.
  files:
    .mcp.json:
      mcpServers: {s: {command: $full_mcp, args: ['{"version": "2026-07-28", "capabilities": {"tools": {"listChanged": true}}}']}}
  run: claude -p go --output-format stream-json --verbose --allowedTools mcp__s
