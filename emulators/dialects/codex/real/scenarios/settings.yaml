_moves:
  - &hello {send: {id: 1, method: initialize, params: {clientInfo: {name: conform, version: "1"}}}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}

# A trusted project adds a layer for each folder down to the working one. A folder may have a level of its own.
project-layers:
  files:
    $config/config.toml: |
      projects."$work".trust_level = "trusted"
      projects."$work/b".trust_level = "untrusted"
    .codex/config.toml: "model = 'gpt-5.5'\nmodel_reasoning_effort = 'low'"
    a/.codex/config.toml: model_reasoning_effort = "high"
    b/.codex/config.toml: model_reasoning_effort = "high"
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: thread/start, params: {cwd: $work/a, ephemeral: true}}
      - *opened
      - send: {id: 3, method: thread/start, params: {cwd: $work/b, ephemeral: true}}
      - *opened
