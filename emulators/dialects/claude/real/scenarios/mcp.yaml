_steps: &steps
  - tool: {server: calc, name: add, input: {a: 1, b: 2}}
  - tool: {server: calc, name: fail}
  - tool: {server: calc, name: absent}
  - say: Done.
_allow: &allow
  when: {type: control_request, request_id: $>id}
  do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}}

stdio:
  steps: *steps
  run:
    cmd:
      [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --permission-prompt-tool, stdio,
       --mcp-config, {mcpServers: {calc: {command: $mcp}, dead: {command: ./missing}}}]
    answer: [*allow]
    talk:
      - send: {type: user, message: {role: user, content: go}}
      - expect: {type: result}
      - send: {type: control_request, request_id: a, request: {subtype: mcp_status}}
      - expect: {type: control_response}

http:
  steps: *steps
  files: {servers.json: {mcpServers: {calc: {type: http, url: $mcp_url}}}}
  run: claude -p go --output-format stream-json --verbose --mcp-config servers.json --allowedTools mcp__calc

project-file:
  steps: [{tool: {server: calc, name: echo, input: {text: hi}}}, {say: Done.}]
  files: {.mcp.json: {mcpServers: {calc: {command: $mcp}}}}
  run:
    - claude -p go --output-format stream-json --verbose --disallowedTools mcp__calc__add
    - claude -p go --output-format stream-json --verbose --strict-mcp-config

permission-tool:
  steps: [{write: {path: a.txt, content: a}}, {say: Done.}]
  files: {servers.json: {mcpServers: {calc: {command: $mcp}}}}
  run: claude -p go --output-format stream-json --verbose --mcp-config servers.json --permission-prompt-tool mcp__calc__fail

in-process:
  steps: [{tool: {server: own, name: add_up, input: {a: 1}}}, {say: Done.}]
  run:
    cmd:
      [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --allowedTools, mcp__own__add_up,
       --mcp-config, {mcpServers: {own: {type: sdk, name: own}}}]
    answer:
      - when: {request_id: $>id, request: {message: {method: initialize, id: $>n}}}
        do:
          send:
            type: control_response
            response:
              subtype: success
              request_id: $id
              response:
                mcp_response:
                  {jsonrpc: '2.0', id: $n, result: {protocolVersion: '2024-11-05', capabilities: {tools: {}}, serverInfo: {name: own, version: '1'}}}
      - when: {request_id: $>id, request: {message: {method: tools/list, id: $>n}}}
        do:
          send:
            type: control_response
            response:
              subtype: success
              request_id: $id
              response: {mcp_response: {jsonrpc: '2.0', id: $n, result: {tools: [{name: add_up, inputSchema: {type: object}}]}}}
      - when: {request_id: $>id, request: {message: {method: tools/call, id: $>n}}}
        do:
          send:
            type: control_response
            response:
              subtype: success
              request_id: $id
              response: {mcp_response: {jsonrpc: '2.0', id: $n, result: {content: [{type: text, text: '3'}]}}}
      - when: {type: control_request, request_id: $>id}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {mcp_response: {jsonrpc: '2.0', id: 0, result: {}}}}}}
    talk:
      - expect: {request: {message: {method: tools/list}}}
      - send: {type: user, message: {role: user, content: go}}
      - expect: {type: result}
      - send: {type: control_request, request_id: a, request: {subtype: mcp_status}}
      - expect: {type: control_response}
