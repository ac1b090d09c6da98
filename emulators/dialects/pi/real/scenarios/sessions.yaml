_reply: &reply {expect: {type: response}}
_settled: &settled {expect: {type: agent_settled}}
_turns: &turns
  turns: [{when: {turn: 2}, reply: Reply 2., times: always}, {when: {turn: 3}, reply: Reply 3., times: always}]
  default: {reply: Reply 1.}

resume:
  script: *turns
  run:
    - pi -p --model anthropic/claude-haiku-4-5 --thinking high --session-id my.work one
    - pi --mode json --continue two
    - pi --mode json --session my. --model anthropic/claude-sonnet-4-6 --thinking low --exclude-tools write three
    - pi -p --session-id my.work
  compare: $config/sessions/*/*.jsonl

fork:
  script: *turns
  run:
    - pi -p --session-dir $root/kept --session-id one first
    - pi --mode json --session-dir $root/kept --fork one --session-id two second
    - pi -p --session-dir $root/kept --session one again
  compare: $root/kept/*.jsonl

by-path:
  files: {bad.jsonl: "not a session\n", sub/keep: ""}
  run:
    - pi -p --session own.jsonl one
    - pi -p --session bad.jsonl one
    - pi -p --fork bad.jsonl one
    - pi -p --session-id elsewhere one
    - {cmd: pi -p --session elsewhere two, cwd: sub, stdin: "n\n"}

switching:
  script: *turns
  run:
    cmd: pi --mode rpc --model anthropic/claude-sonnet-4-6
    talk:
      - send: {type: clone}
      - *reply
      - send: {type: export_html}
      - *reply
      - send: {type: prompt, message: one}
      - *settled
      - send: {type: prompt, message: two}
      - *settled
      - send: {type: get_state}
      - expect: {type: response, data: {sessionFile: $>first}}
      - send: {type: export_html, outputPath: $root/page.html}
      - *reply
      - send: {type: get_fork_messages}
      - expect: {type: response, data: {messages: [{text: two, entryId: $>entry}]}}
      - send: {type: fork, entryId: $entry}
      - *reply
      - send: {type: prompt, message: two again}
      - *settled
      - send: {type: clone}
      - *reply
      - send: {type: new_session, parentSession: $first}
      - *reply
      - send: {type: prompt, message: anew}
      - *settled
      - send: {type: switch_session, sessionPath: $first}
      - *reply
      - send: {type: get_state}
      - *reply
  compare: $config/sessions/*/*.jsonl
