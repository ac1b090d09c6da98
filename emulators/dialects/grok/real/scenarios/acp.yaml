# Of the real grok's log on stderr, only a turn's failure is emulated.
_steps:
  - &initialize {send: {jsonrpc: '2.0', id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {}}}}
  - &ready {seen: {method: _x.ai/mcp/servers_updated}}
  - &new {send: {jsonrpc: '2.0', id: 2, method: session/new, params: {cwd: $work, mcpServers: []}}}
  - &opened {seen: {id: 2, result: {sessionId: $>s}}}
  - &set-up {seen: {method: _x.ai/mcp_initialized}}
  - &cancel {send: {jsonrpc: '2.0', method: session/cancel, params: {sessionId: $s}}}
  - &allow
    when: {method: session/request_permission, id: $>id}
    do: {send: {jsonrpc: '2.0', id: $id, result: {outcome: {outcome: selected, optionId: allow-once}}}}

turn:
  steps:
    - think: Plan first.
    - plan: [{text: Write, status: in_progress}, {text: Check}]
    - write: {path: a.txt, content: "one\n"}
    - edit: {path: a.txt, old: one, new: two}
    - shell: cp a.txt b.txt
    - ask: {question: "Which colour?", options: [Red, Blue]}
    - say: Done.
  run:
    - cmd: grok agent -m grok-4.5 --effort low stdio
      stderr: 0
      answer:
        - *allow
        - when: {method: _x.ai/ask_user_question, id: $>id}
          do: {send: {jsonrpc: '2.0', id: $id, result: {outcome: accepted, answers: {"Which colour?": [Blue]}}}}
      talk:
        - *initialize
        - *ready
        - *new
        - *opened
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: go}]}}
        - expect: {id: 30, method: $absent}

permissions:
  script:
    turns:
      - {when: {prompt: reject}, steps: [{shell: uname}, {say: Never said.}]}
      - {when: {prompt: dismiss}, steps: [{shell: id}, {say: Never said.}]}
      - {when: {prompt: edits}, steps: [{write: {path: a, content: one}}, {write: {path: b, content: two}}, {say: Done.}]}
  run:
    - cmd: grok agent stdio
      stderr: 0
      answer:
        - when: {method: session/request_permission, id: $>id, params: {toolCall: {kind: edit}}}
          do: {send: {jsonrpc: '2.0', id: $id, result: {outcome: {outcome: selected, optionId: allow-edits-session}}}}
        - when: {method: session/request_permission, id: $>id, params: {toolCall: {title: $~uname}}}
          do: {send: {jsonrpc: '2.0', id: $id, result: {outcome: {outcome: selected, optionId: reject-once}}}}
        - when: {method: session/request_permission, id: $>id}
          do: {send: {jsonrpc: '2.0', id: $id, result: {outcome: {outcome: cancelled}}}}
      talk:
        - *initialize
        - *ready
        - *new
        - *opened
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: reject}]}}
        - expect: {id: 30, method: $absent}
        - send: {jsonrpc: '2.0', id: 31, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: dismiss}]}}
        - expect: {id: 31, method: $absent}
        - send: {jsonrpc: '2.0', id: 32, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: edits}]}}
        - expect: {id: 32, method: $absent}

cancel:
  script:
    turns:
      - {when: {prompt: first}, reply: Ready.}
      - {when: {prompt: think}, steps: [{say: Thinking.}, {sleep: 60}]}
      - {when: {prompt: work}, steps: [{shell: touch started; sleep 60}]}
      - {when: {prompt: queued}, reply: Done.}
  run:
    - cmd: grok agent --always-approve stdio
      stderr: 0
      talk:
        - *initialize
        - *ready
        - *new
        - *opened
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: first}]}}
        - expect: {id: 30, method: $absent}
        - send: {jsonrpc: '2.0', id: 31, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: think}]}}
        - expect: {params: {update: {content: {text: Thinking.}}}}
        - *cancel
        - expect: {id: 31}
        - send: {jsonrpc: '2.0', id: 32, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: work}]}}
        - exists: started
        - send: {jsonrpc: '2.0', id: 33, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: queued}]}}
        - expect: {params: {entries: [{text: queued}]}}
        - *cancel
        - expect: {id: 33}

failures:
  script:
    turns:
      - {when: {prompt: auth}, steps: [{fail: auth}]}
      - {when: {prompt: quota}, steps: [{fail: usage_limit}]}
      - {when: {prompt: busy}, steps: [{fail: overloaded}]}
      - {when: {prompt: model}, steps: [{fail: model_not_found}]}
      - {when: {prompt: cut}, steps: [{say: Half}, {fail: max_tokens}]}
      - {when: {prompt: broken}, steps: [{say: Half}, {fail: server}]}
      - {when: {prompt: silent}, steps: [{think: Nothing to say.}]}
      - {when: {prompt: refusal}, steps: [{fail: refusal}]}
  run:
    - cmd: grok agent stdio
      stderr: 2
      talk:
        - *initialize
        - *ready
        - *new
        - *opened
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: auth}]}}
        - expect: {id: 30, method: $absent}
        - send: {jsonrpc: '2.0', id: 31, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: quota}]}}
        - expect: {id: 31, method: $absent}
        - send: {jsonrpc: '2.0', id: 32, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: busy}]}}
        - expect: {id: 32, method: $absent}
        - send: {jsonrpc: '2.0', id: 33, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: model}]}}
        - expect: {id: 33, method: $absent}
        - send: {jsonrpc: '2.0', id: 34, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: cut}]}}
        - expect: {id: 34, method: $absent}
        - send: {jsonrpc: '2.0', id: 35, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: broken}]}}
        - expect: {id: 35, method: $absent}
        - send: {jsonrpc: '2.0', id: 36, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: silent}]}}
        - expect: {id: 36, method: $absent}
        - send: {jsonrpc: '2.0', id: 37, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: refusal}]}}
        - expect: {id: 37, method: $absent}

requests:
  steps: [{retry: server}, {say: Done.}]
  run:
    - cmd: grok agent stdio
      stderr: 0
      talk:
        - send: {jsonrpc: '2.0', id: 10, method: session/new, params: {cwd: $work, mcpServers: []}}
        - expect: {id: 10, method: $absent}
        - *initialize
        - *ready
        - *new
        - *opened
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: go}]}}
        - expect: {id: 30, method: $absent}
        - send: {jsonrpc: '2.0', id: 11, method: session/set_model, params: {sessionId: $s, modelId: grok-4.5}}
        - expect: {id: 11, method: $absent}
        - send: {jsonrpc: '2.0', id: 12, method: session/set_model, params: {sessionId: $s, modelId: nope}}
        - expect: {id: 12, method: $absent}
        - send: {jsonrpc: '2.0', id: 13, method: session/set_config_option, params: {sessionId: $s, configId: reasoning_effort, value: medium}}
        - expect: {id: 13, method: $absent}
        - send: {jsonrpc: '2.0', id: 14, method: session/set_config_option, params: {sessionId: $s, configId: nope, value: nope}}
        - expect: {id: 14, method: $absent}
        - send: {jsonrpc: '2.0', id: 15, method: session/list, params: {}}
        - expect: {id: 15, method: $absent}
        - send: {jsonrpc: '2.0', id: 16, method: session/fork, params: {sessionId: $s, cwd: $work}}
        - expect: {id: 16, method: $absent}
        - send: {jsonrpc: '2.0', id: 17, method: session/prompt, params: {sessionId: nope, prompt: []}}
        - expect: {id: 17, method: $absent}
        - send: {jsonrpc: '2.0', id: 18, method: session/prompt, params: {}}
        - expect: {id: 18, method: $absent}
        - send: {jsonrpc: '2.0', id: 19, method: session/load, params: {sessionId: $uuid1, cwd: $work, mcpServers: []}}
        - expect: {id: 19, method: $absent}
        - send: {jsonrpc: '2.0', id: 20, method: authenticate, params: {methodId: xai.api_key}}
        - expect: {id: 20, method: $absent}
        - send: {jsonrpc: '2.0', id: 21, method: session/close, params: {sessionId: $s}}
        - expect: {id: 21, method: $absent}

load:
  files: {a.txt: "one\n"}
  script:
    turns:
      - {when: {turn: 1}, steps: [{say: Reading.}, {read: a.txt}, {say: Read.}]}
      - {when: {turn: 2, resumed: true}, reply: Again.}
  run:
    - grok -p first -s $uuid1
    - cmd: grok agent stdio
      stderr: 0
      talk:
        - *initialize
        - *ready
        - send: {jsonrpc: '2.0', id: 3, method: session/load, params: {sessionId: $uuid1, cwd: $home, mcpServers: []}}
        - expect: {id: 3}
        - send: {jsonrpc: '2.0', id: 4, method: session/close, params: {sessionId: $uuid1}}
        - expect: {id: 4}
        - send: {jsonrpc: '2.0', id: 2, method: session/load, params: {sessionId: $uuid1, cwd: $work, mcpServers: []}}
        - expect: {id: 2, method: $absent}
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $uuid1, prompt: [{type: text, text: second}]}}
        - expect: {id: 30, method: $absent}

servers:
  files:
    $config/config.toml: "[permission]\ndeny = [\"mcp__calc__echo\"]\nallow = [\"MCPTool(calc__f*)\"]\n"
  steps:
    - tool: {server: calc, name: add, input: {a: 1, b: 2}}
    - tool: {server: calc, name: fail, input: {}}
    - tool: {server: calc, name: echo, input: {text: hello}}
    - tool: {server: calc, name: far, input: {}}
    - say: Done.
  run:
    - cmd: grok agent stdio
      stderr: 0
      answer: *allow
      talk:
        - *initialize
        - *ready
        - send: {jsonrpc: '2.0', id: 2, method: session/new, params: {cwd: $work, mcpServers: [{name: calc, command: $mcp, args: [], env: []}]}}
        - *opened
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: go}]}}
        - expect: {id: 30, method: $absent}

client-tools:
  steps: [{read: a.txt}, {edit: {path: a.txt, old: one, new: two}}, {shell: ls -a}, {say: Done.}]
  run:
    - cmd: grok agent --always-approve stdio
      stderr: 0
      answer:
        - {when: {method: fs/read_text_file, id: $>id}, do: {send: {jsonrpc: '2.0', id: $id, result: {content: "one\n"}}}}
        - {when: {method: terminal/create, id: $>id}, do: {send: {jsonrpc: '2.0', id: $id, result: {terminalId: t}}}}
        - {when: {method: terminal/wait_for_exit, id: $>id}, do: {send: {jsonrpc: '2.0', id: $id, result: {exitCode: 0}}}}
        - when: {method: terminal/output, id: $>id}
          do: {send: {jsonrpc: '2.0', id: $id, result: {output: "a.txt\n", truncated: false, exitStatus: {exitCode: 0}}}}
        - {when: {method: $~/, id: $>id}, do: {send: {jsonrpc: '2.0', id: $id, result: {}}}}
      talk:
        - send: {jsonrpc: '2.0', id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {fs: {readTextFile: true, writeTextFile: true}, terminal: true}}}
        - *ready
        - *new
        - *opened
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: go}]}}
        - expect: {id: 30, method: $absent}

hooks:
  files:
    $config/config.toml: |
      [[hooks.PreToolUse]]
      matcher = "Read"
      hooks = [{type = "command", command = "echo No. >&2; exit 2"}]
    $config/hooks/ask.json:
      hooks:
        PreToolUse: [{matcher: Bash, hooks: [{type: command, command: "$hook --stdout '{\"decision\": \"ask\", \"reason\": \"Sure?\"}'"}]}]
        PostToolUse: [{hooks: [{type: command, command: echo Broken. >&2; exit 1}]}]
  steps: [{read: a.txt}, {shell: ls}, {say: Done.}]
  run:
    - cmd: grok agent --always-approve stdio
      stderr: 0
      answer: *allow
      talk:
        - *initialize
        - *ready
        - *new
        - *opened
        - *set-up
        - send: {jsonrpc: '2.0', id: 30, method: session/prompt, params: {sessionId: $s, prompt: [{type: text, text: go}]}}
        - expect: {id: 30, method: $absent}
