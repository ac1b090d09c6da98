# The Agent Client Protocol.

_frames:
  - &initialize {send: {jsonrpc: "2.0", id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {}}}}
  - &new {send: {jsonrpc: "2.0", id: 2, method: session/new, params: {cwd: $work, mcpServers: []}}}
  - &opened {expect: {id: 2, result: {sessionId: $>session}}}
  - &listed {seen: {params: {update: {sessionUpdate: available_commands_update}}}}
  - &go {send: {jsonrpc: "2.0", id: p, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: go}]}}}
  - &done {expect: {id: p}}
  - &drained
    when: {id: $>id, method: craft/drainMidTurnQueue}
    do: {send: {jsonrpc: "2.0", id: $id, error: {code: -32601, message: Method not found}}}

turn:
  files: {a.txt: "one\n"}
  script:
    turns:
      - usage: {input: 10, output: 1, cache_read: 5}
        steps:
          - think: Hm.
          - say: Looking.
          - read: a.txt
          - edit: {path: a.txt, old: one, new: two}
          - write: {path: b.txt, content: "b\n"}
          - shell: echo hi
          - shell: exit 3
          - read: none.txt
          - tool: {name: nonsense, input: {}}
          - say: Done.
      - steps: [{fail: auth}]
      - steps: [{fail: rate_limit}]
  run:
    - cmd: qwen --acp --yolo
      stderr: 0
      answer: [*drained]
      talk: [*initialize, {expect: {id: 1}}, *new, *opened, *listed, *go, *done, *go, *done, *go, *done]

permissions:
  script:
    turns:
      - usage: {input: 10, output: 1}
        steps: [{shell: touch one}, {write: {path: a.txt, content: a}}, {write: {path: b.txt, content: b}}, {shell: git push}, {shell: touch two}, {say: Done.}]
      - steps: [{shell: touch started; tail -f /dev/null}]
  files:
    $config/settings.json: {permissions: {deny: [Bash(git push)]}}
  run:
    - cmd: qwen --acp --approval-mode default
      stderr: 0
      answer:
        - *drained
        - when: {id: $>id, params: {toolCall: {rawInput: {command: touch two}}}}
          do: {send: {jsonrpc: "2.0", id: $id, result: {outcome: {outcome: selected, optionId: cancel}}}}
        - when: {id: $>id, params: {toolCall: {kind: edit}}}
          do: {send: {jsonrpc: "2.0", id: $id, result: {outcome: {outcome: selected, optionId: proceed_always}}}}
        - when: {id: $>id, method: session/request_permission}
          do: {send: {jsonrpc: "2.0", id: $id, result: {outcome: {outcome: selected, optionId: proceed_once}}}}
      talk:
        - *initialize
        - expect: {id: 1}
        - *new
        - *opened
        - *listed
        - *go
        - *done
        - *go
        - exists: started
        - send: {jsonrpc: "2.0", method: session/cancel, params: {sessionId: $session}}
        - *done

requests:
  script:
    default: {steps: [{think: Hm.}, {shell: echo hi}, {say: Hello.}], usage: {input: 10, output: 1}}
  run:
    - qwen -p first --session-id $uuid1 --yolo
    - cmd: qwen --acp
      stderr: 0
      answer: [*drained]
      talk:
        - *initialize
        - expect: {id: 1}
        - send: {jsonrpc: "2.0", id: 3, method: session/list, params: {cwd: $work}}
        - expect: {id: 3}
        - send: {jsonrpc: "2.0", id: 4, method: session/load, params: {sessionId: $uuid2, cwd: $work, mcpServers: []}}
        - expect: {id: 4}
        - send: {jsonrpc: "2.0", id: 5, method: session/load, params: {sessionId: $uuid1, cwd: $work, mcpServers: []}}
        - expect: {id: 5}
        - *listed
        - send: {jsonrpc: "2.0", id: 6, method: session/set_mode, params: {sessionId: $uuid1, modeId: plan}}
        - expect: {id: 6}
        - send: {jsonrpc: "2.0", id: 7, method: session/set_config_option, params: {sessionId: $uuid1, configId: mode, value: yolo}}
        - expect: {id: 7}
        - send: {jsonrpc: "2.0", id: 8, method: session/set_mode, params: {sessionId: $uuid1, modeId: wild}}
        - expect: {id: 8}
        - send: {jsonrpc: "2.0", id: 9, method: session/prompt, params: {sessionId: $uuid2, prompt: []}}
        - expect: {id: 9}
        - send: {jsonrpc: "2.0", id: 10, method: nonsense, params: {}}
        - expect: {id: 10}
        - send: {jsonrpc: "2.0", id: 11, method: session/set_model, params: {sessionId: $uuid1, modelId: other}}
        - expect: {id: 11}
        - send: {jsonrpc: "2.0", id: 12, method: session/resume, params: {sessionId: $uuid1, cwd: $work}}
        - expect: {id: 12}

hooks:
  files:
    $config/settings.json:
      hooks:
        SessionStart: &logged [{hooks: [{type: command, command: $hook}]}]
        UserPromptSubmit: [{hooks: [{type: command, command: $hook --match secret --exit 2 --stderr No.}]}]
        PreToolUse: [{hooks: [{type: command, command: $hook --match two --exit 2 --stderr No.}]}]
        PostToolUse: *logged
        Stop: [{hooks: [{type: command, command: $hook --match Early --exit 2 --stderr More.}]}]
        SessionEnd: *logged
  script:
    turns:
      - {steps: [{shell: echo one}, {shell: echo two}, {say: Early.}], usage: {input: 10, output: 1}}
      - {when: {prompt: More.}, reply: Late., usage: {input: 20, output: 2}}
  run:
    - cmd: qwen --acp --yolo
      stderr: 0
      answer: [*drained]
      talk:
        - *initialize
        - expect: {id: 1}
        - *new
        - *opened
        - *listed
        - *go
        - *done
        - send: {jsonrpc: "2.0", id: p, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: secret}]}}
        - *done

client-files-and-servers:
  files: {a.txt: "one\n"}
  script:
    default:
      usage: {input: 10, output: 1}
      steps:
        - read: a.txt
        - edit: {path: a.txt, old: one, new: two}
        - write: {path: b.txt, content: b}
        - tool: {server: calc, name: add, input: {a: 1, b: 2}}
        - tool: {server: calc, name: add, input: {a: 3, b: 4}}
        - tool: {name: glob, input: {pattern: "*"}}
        - say: Done.
  run:
    - cmd: qwen --acp --approval-mode auto-edit --exclude-tools glob
      stderr: 0
      answer:
        - *drained
        - when: {id: $>id, method: fs/read_text_file, params: {path: $~b.txt}}
          do: {send: {jsonrpc: "2.0", id: $id, error: {code: -32002, message: Resource not found}}}
        - when: {id: $>id, method: fs/read_text_file}
          do: {send: {jsonrpc: "2.0", id: $id, result: {content: "one, unsaved\n"}}}
        - when: {id: $>id, method: fs/write_text_file}
          do: {send: {jsonrpc: "2.0", id: $id, result: {}}}
        - when: {id: $>id, method: session/request_permission}
          do: {send: {jsonrpc: "2.0", id: $id, result: {outcome: {outcome: selected, optionId: proceed_always_project}}}}
      talk:
        - send: {jsonrpc: "2.0", id: i, method: initialize, params: {protocolVersion: 1, clientCapabilities: {fs: {readTextFile: true, writeTextFile: true}}}}
        - expect: {id: i}
        - send: {jsonrpc: "2.0", id: 2, method: session/new, params: {cwd: $work, mcpServers: [{name: calc, command: $mcp, args: [], env: []}]}}
        - *opened
        - *listed
        - *go
        - *done
