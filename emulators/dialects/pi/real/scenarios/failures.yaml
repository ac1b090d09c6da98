_rpc: &rpc pi --mode rpc --model anthropic/claude-sonnet-4-6

final:
  script:
    turns:
      - {when: {prompt: auth}, steps: [{fail: auth}], times: always}
      - {when: {prompt: model}, steps: [{fail: model_not_found}]}
      - {when: {prompt: long}, steps: [{fail: context_length}]}
  run:
    - pi -p auth
    - pi --mode json --model anthropic/claude-sonnet-4-6 auth model long

retried:
  files:
    $config/settings.json: {retry: {baseDelayMs: 10}}
  script:
    turns:
      - steps: [{fail: rate_limit}]
      - steps: [{say: Half.}, {fail: overloaded}]
      - steps: [{retry: server}, {retry: overloaded}, {say: Through.}]
  run: pi --mode json --model anthropic/claude-sonnet-4-6 one two three
  compare: $config/sessions/*/*.jsonl

retry-cancelled:
  steps: [{fail: server}]
  files:
    $config/settings.json: {retry: {baseDelayMs: 50000, maxRetries: 2}}
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: one}
      - expect: {type: entry_appended}
      - send: {type: abort_retry}
      - expect: {type: agent_settled}
      - send: {type: prompt, message: two}
      - expect: {type: entry_appended}
      - send: {type: abort}
      - expect: {command: abort}
      - send: {type: set_auto_retry, enabled: false}
      - expect: {type: response}
      - send: {type: prompt, message: three}
      - expect: {type: agent_settled}
  compare: $config/settings.json

queue-outlives-failure:
  script:
    turns:
      - steps: [{shell: touch started}, {wait: {file: $root/go}}, {fail: auth}]
      - reply: Later.
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: one}
      - expect: {type: turn_end}
      - expect: {type: turn_start}
      - send: {type: follow_up, message: two}
      - expect: {command: follow_up}
      - touch: $root/go
      - expect: {type: agent_settled}

broken-settings:
  files: {.pi/settings.json: "{x"}
  run: pi -p --approve hello

overflow-compacted:
  files:
    $config/settings.json: {compaction: {keepRecentTokens: 8}}
  script:
    turns: [{reply: ok}, {steps: [{fail: context_length}]}]
  run: pi --mode json --model anthropic/claude-sonnet-4-6 one "a second prompt that is long enough to be all that is kept"
