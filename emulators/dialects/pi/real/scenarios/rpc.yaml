_rpc: &rpc pi --mode rpc --model anthropic/claude-sonnet-4-6
_reply: &reply {expect: {type: response}}
_settled: &settled {expect: {type: agent_settled}}
_sessions: &sessions $config/sessions/*/*.jsonl

state:
  steps: [{shell: "true"}, {say: " Done. "}]
  run:
    cmd: *rpc
    talk:
      - send: {id: 1, type: get_state}
      - *reply
      - send: {id: a, type: get_last_assistant_text}
      - *reply
      - send: {type: set_session_name, name: " my work "}
      - *reply
      - send: {type: prompt, message: hello}
      - *settled
      - send: {type: get_state}
      - *reply
      - send: {type: get_messages}
      - *reply
      - send: {type: get_last_assistant_text}
      - *reply
      - send: {type: get_session_stats}
      - *reply
      - send: {type: get_tree}
      - expect: {type: response, data: {leafId: $>leaf}}
      - send: {type: get_entries}
      - *reply
      - send: {type: get_entries, since: $leaf}
      - *reply
      - send: {type: get_entries, since: absent}
      - *reply

models:
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: one}
      - *settled
      - send: {type: set_thinking_level, level: xhigh}
      - *reply
      - send: {type: set_thinking_level, level: max}
      - *reply
      - send: {type: set_model, provider: anthropic, modelId: claude-haiku-4-5}
      - *reply
      - send: {type: set_model, provider: nope, modelId: x}
      - *reply
      - send: {type: get_available_thinking_levels}
      - *reply
      - send: {type: cycle_thinking_level}
      - *reply
      - send: {type: cycle_model}
      - *reply
      - send: {type: prompt, message: two}
      - *settled
  compare: *sessions

scoped-models:
  run:
    cmd: pi --mode rpc --models "claude-opus-4-[67]:high,haiku-4-5,zzz"
    talk:
      - send: {type: get_state}
      - *reply
      - send: {type: cycle_model}
      - *reply
      - send: {type: cycle_model}
      - *reply

bad-input:
  run:
    cmd: *rpc
    talk:
      - send: not json
      - *reply
      - send: ""
      - *reply
      - send: {id: 7, type: nope}
      - *reply
      - send: {}
      - *reply
      - send: "5"
      - *reply
      - send: {type: prompt}
      - *reply
      - send: {type: steer, message: 5}
      - *reply
      - send: {type: set_session_name, name: " "}
      - *reply
      - send: {type: switch_session}
      - *reply
      - send: {type: fork, entryId: absent}
      - *reply
      - send: {type: extension_ui_response, id: absent}
      - send: {type: abort}
      - *reply

queues:
  script:
    turns:
      - steps: [{say: Working.}, {wait: {file: $root/go}}, {shell: "true"}, {say: Dropped.}]
    default: {steps: [{say: {template: "heard {prompt}"}}]}
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: hello}
      - expect: {assistantMessageEvent: {type: text_end}}
      - send: {type: prompt, message: refused}
      - *reply
      - send: {type: steer, message: cleared}
      - *reply
      - send: {type: clear_queue}
      - *reply
      - send: {type: follow_up, message: last}
      - *reply
      - send: {type: steer, message: first}
      - *reply
      - send: {type: prompt, message: second, streamingBehavior: steer}
      - *reply
      - send: {type: get_state}
      - *reply
      - touch: $root/go
      - *settled

queued-while-idle:
  script: {default: {steps: [{say: {template: "heard {prompt}"}}]}}
  run:
    cmd: *rpc
    talk:
      - send: {type: set_follow_up_mode, mode: all}
      - *reply
      - send: {type: set_steering_mode, mode: all}
      - *reply
      - send: {type: follow_up, message: three}
      - *reply
      - send: {type: follow_up, message: four}
      - *reply
      - send: {type: steer, message: two}
      - *reply
      - send: {type: prompt, message: one}
      - *settled

abort:
  script:
    turns:
      - steps: [{say: Half.}, {sleep: 60}]
      - steps: [{shell: echo begun; sleep 60}]
    default: {reply: Fine.}
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: one}
      - expect: {assistantMessageEvent: {type: text_end}}
      - send: {type: abort}
      - expect: {command: abort}
      - send: {type: prompt, message: two}
      - expect: {type: tool_execution_update, partialResult: {details: {}}}
      - send: {type: follow_up, message: four}
      - *reply
      - send: {type: abort}
      - expect: {command: abort}
      - send: {type: prompt, message: three}
      - *settled
  compare: *sessions

abort-in-silence:
  script: {turns: [{steps: [{shell: "true"}, {sleep: 60}]}]}
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: one}
      - expect: {type: turn_end}
      - expect: {type: turn_start}
      - send: {type: bash, command: sleep 1}
      - *reply
      - send: {type: abort}
      - expect: {command: abort}
  compare: *sessions

abort-while-steered:
  script:
    turns: [{steps: [{shell: echo begun; sleep 60}]}]
    default: {reply: Fine.}
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: one}
      - expect: {type: tool_execution_update, partialResult: {details: {}}}
      - send: {type: steer, message: two}
      - *reply
      - send: {type: abort}
      - expect: {command: abort}
      - send: {type: get_state}
      - *reply

end-of-input:
  steps: [{shell: echo begun; sleep 60}]
  run:
    cmd: *rpc
    talk:
      - send: {type: prompt, message: one}
      - expect: {type: tool_execution_update, partialResult: {details: {}}}
  compare: *sessions

signals:
  steps: [{say: Half.}, {sleep: 60}]
  run:
    - cmd: *rpc
      talk:
        - send: {type: prompt, message: one}
        - expect: {assistantMessageEvent: {type: text_end}}
        - signal: SIGTERM
    - cmd: pi --mode json --no-session hello
      talk:
        - close: stdin
        - expect: {assistantMessageEvent: {type: text_end}}
        - signal: SIGHUP
  compare: *sessions

bash:
  run:
    cmd: *rpc
    talk:
      - send: {id: b, type: bash, command: "printf 'a\\033[1mb\\r\\n'; exit 2"}
      - *reply
      - send: {type: bash, command: echo begun; sleep 60, excludeFromContext: true}
      - expect: {type: bash_execution_update}
      - send: {type: abort_bash}
      - expect: {command: bash}
      - send: {type: prompt, message: hello}
      - *settled
  compare: *sessions

compaction:
  files:
    $config/settings.json: {compaction: {keepRecentTokens: 8}}
  script:
    turns: [{steps: [{write: {path: a.txt, content: one}}]}]
    default: {reply: ok}
  run:
    cmd: *rpc
    talk:
      - send: {type: compact}
      - *reply
      - send: {type: prompt, message: one}
      - *settled
      - send: {type: prompt, message: a second prompt that is long enough to be all that is kept}
      - *settled
      - send: {type: compact}
      - *reply
      - send: {type: compact}
      - *reply
      - send: {type: get_messages}
      - *reply
      - send: {type: get_session_stats}
      - *reply
      - send: {type: set_auto_compaction, enabled: false}
      - *reply
      - send: {type: prompt, message: three}
      - *settled
  compare: *sessions

compaction-by-itself:
  files:
    $config/settings.json: {compaction: {keepRecentTokens: 8}}
  script:
    turns:
      - reply: ok
      - {reply: ok, usage: {input: 990000, output: 1}}
  run: pi --mode json --model anthropic/claude-sonnet-4-6 one "a second prompt that is long enough to be all that is kept"
