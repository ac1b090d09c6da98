turn:
  files: {a.txt: "one\n"}
  script:
    turns:
      - steps:
          - think: Plan it.
          - shell: echo hi
          - read: a.txt
          - edit: {path: a.txt, old: one, new: two}
          - read: missing
          - ask: {question: Colour?, options: [red]}
          - say: Done.
        usage: {input: 1200, output: 300, cache_read: 50, cache_write: 7}
  run:
    cmd: opencode acp
    talk:
      - send: {jsonrpc: "2.0", id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {}}}
      - expect: {id: 1}
      - send: {jsonrpc: "2.0", id: 2, method: session/new, params: {cwd: $work, mcpServers: []}}
      - expect: {id: 2, method: $absent, result: {sessionId: $>session}}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}
      - send: {jsonrpc: "2.0", id: 3, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: hello}]}}
      - expect: {params: {update: {kind: read, status: pending}}}
      - expect: {params: {update: {kind: read, status: in_progress}}}
      - expect: {params: {update: {status: completed}}}
      - expect: {id: 3, method: $absent}
      - send: {jsonrpc: "2.0", id: 4, method: session/close, params: {sessionId: $session}}
      - expect: {id: 4, method: $absent}
      - send: {jsonrpc: "2.0", id: 5, method: session/load, params: {sessionId: $session, cwd: $work, mcpServers: []}}
      - expect: {id: 5, method: $absent}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}

permissions:
  env: {OPENCODE_PERMISSION: '{"bash": "ask", "edit": "ask"}'}
  steps: [{write: {path: a.txt, content: one}}, {shell: rm a.txt}, {say: Never.}]
  run:
    cmd: opencode acp
    answer: {when: {method: fs/write_text_file, id: $>write}, do: {send: {jsonrpc: "2.0", id: $write, result: {}}}}
    talk:
      - send: {jsonrpc: "2.0", id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {}}}
      - expect: {id: 1}
      - send: {jsonrpc: "2.0", id: 2, method: session/new, params: {cwd: $work, mcpServers: []}}
      - expect: {id: 2, method: $absent, result: {sessionId: $>session}}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}
      - send: {jsonrpc: "2.0", id: 3, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: hello}]}}
      - expect: {method: session/request_permission, id: $>id}
      - send: {jsonrpc: "2.0", id: $id, result: {outcome: {outcome: selected, optionId: once}}}
      - expect: {method: session/request_permission, id: $>id}
      - send: {jsonrpc: "2.0", id: $id, result: {outcome: {outcome: selected, optionId: reject}}}
      - expect: {id: 3, result: {}}

cancel-and-fail:
  git: false
  script:
    turns:
      - steps: [{say: Waiting.}, {wait: {file: $root/never}}]
      - steps: [{fail: auth}]
  run:
    cmd: opencode acp
    stderr: 0
    talk:
      - send: {jsonrpc: "2.0", id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {}}}
      - expect: {id: 1}
      - send: {jsonrpc: "2.0", id: 2, method: session/new, params: {cwd: $work, mcpServers: []}}
      - expect: {id: 2, method: $absent, result: {sessionId: $>session}}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}
      - send: {jsonrpc: "2.0", id: 3, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: hello}]}}
      - expect: {params: {update: {sessionUpdate: agent_message_chunk}}}
      - send: {jsonrpc: "2.0", method: session/cancel, params: {sessionId: $session}}
      - expect: {id: 3}
      - send: {jsonrpc: "2.0", id: 4, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: hello}]}}
      - expect: {id: 4, method: $absent}
      - send: {jsonrpc: "2.0", id: 5, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: /nothing}]}}
      - expect: {id: 5, method: $absent}
      - send: {jsonrpc: "2.0", id: 6, method: session/prompt, params: {sessionId: ses_missing, prompt: []}}
      - expect: {id: 6, method: $absent}
      - send: {jsonrpc: "2.0", id: 7, method: session/new, params: {cwd: 3}}
      - expect: {id: 7, method: $absent}
      - send: {jsonrpc: "2.0", id: 8, method: session/load, params: {sessionId: ses_missing, cwd: $work, mcpServers: []}}
      - expect: {id: 8, method: $absent}
      - send: {jsonrpc: "2.0", id: 9, method: nonsense, params: {}}
      - expect: {id: 9, method: $absent}
      - send: {jsonrpc: "2.0", id: 10, method: authenticate, params: {methodId: nobody}}
      - expect: {id: 10, method: $absent}

choices:
  git: false
  script:
    turns:
      - when: {model: claude-haiku-4-5, effort: max}
        steps: [{tool: {server: calc, name: add, input: {a: 1, b: 2}}}, {say: Done.}]
  run:
    cmd: opencode acp
    stderr: 0
    talk:
      - send: {jsonrpc: "2.0", id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {}}}
      - expect: {id: 1}
      - send: {jsonrpc: "2.0", id: 2, method: session/new, params: {cwd: $work, mcpServers: [{name: calc, command: $mcp, args: [], env: []}]}}
      - expect: {id: 2, method: $absent, result: {sessionId: $>session}}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}
      - send: {jsonrpc: "2.0", id: 3, method: session/set_model, params: {sessionId: $session, modelId: anthropic/claude-haiku-4-5}}
      - expect: {id: 3, method: $absent}
      - send: {jsonrpc: "2.0", id: 4, method: session/set_config_option, params: {sessionId: $session, configId: effort, value: max}}
      - expect: {id: 4, method: $absent}
      - send: {jsonrpc: "2.0", id: 5, method: session/set_mode, params: {sessionId: $session, modeId: plan}}
      - expect: {id: 5, method: $absent}
      - send: {jsonrpc: "2.0", id: 6, method: session/set_mode, params: {sessionId: $session, modeId: nobody}}
      - expect: {id: 6, method: $absent}
      - send: {jsonrpc: "2.0", id: 7, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: hello}]}}
      - expect: {id: 7, method: $absent}
      - send: {jsonrpc: "2.0", id: 8, method: session/fork, params: {sessionId: $session, cwd: $work}}
      - expect: {id: 8, method: $absent}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}
      - send: {jsonrpc: "2.0", id: 9, method: session/list, params: {cwd: $work}}
      - expect: {id: 9, method: $absent}

content:
  git: false
  files: {a.txt: "one\n"}
  run:
    cmd: opencode acp
    stderr: 0
    talk:
      - send: {jsonrpc: "2.0", id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {_meta: null}}}
      - expect: {id: 1}
      - send: {jsonrpc: "2.0", id: 2, method: session/new, params: {cwd: $work, mcpServers: [{name: s, command: "false"}]}}
      - expect: {id: 2, error: {}}
      - send: {jsonrpc: "2.0", id: 3, method: session/new, params: {cwd: $work, mcpServers: []}}
      - expect: {id: 3, method: $absent, result: {sessionId: $>session}}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}
      - send:
          jsonrpc: "2.0"
          id: 4
          method: session/prompt
          params:
            sessionId: $session
            prompt:
              - {type: text, text: hello}
              - {type: text, text: for you, annotations: {audience: [user]}}
              - {type: resource, resource: {uri: "file:///my%20notes.md#L3-L5", text: noted}}
              - {type: resource, resource: {uri: "note:///b.txt", mimeType: text/plain, blob: dHdv}}
              - {type: resource_link, name: a.txt, uri: "zed:///agent/file?path=$work/a.txt"}
              - {type: resource_link, name: page, uri: "note:1"}
              - {type: audio, mimeType: audio/wav, data: AAAA}
      - expect: {id: 4, method: $absent}
      - send: {jsonrpc: "2.0", id: 5, method: session/list, params: {cwd: null, cursor: "1"}}
      - expect: {id: 5, method: $absent}
      - send: {jsonrpc: "2.0", id: 6, method: session/load, params: {sessionId: $session, cwd: $work, mcpServers: []}}
      - expect: {id: 6, method: $absent}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}
