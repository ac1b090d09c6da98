json:
  steps: [{think: Hm.}, {write: {path: a.txt, content: one}}, {say: Done.}]
  run: pi --mode json --model anthropic/claude-sonnet-4-6 hello
  compare: $config/sessions/*/*.jsonl

rpc-steering:
  script:
    turns:
      - steps: [{say: Working.}, {wait: {file: $root/go}}]
      - {when: {prompt: stop}, reply: Stopped.}
  run:
    cmd: pi --mode rpc --model anthropic/claude-sonnet-4-6
    talk:
      - send: {type: prompt, message: hello}
      - expect: {assistantMessageEvent: {type: text_end}}
      - send: {type: steer, message: stop}
      - expect: {type: response, command: steer}
      - touch: $root/go
      - expect: {type: agent_settled}
