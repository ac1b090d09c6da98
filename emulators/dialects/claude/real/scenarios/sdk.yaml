_listen: &listen claude --input-format stream-json --output-format stream-json --verbose
_result: &result {expect: {type: result}}

origin:
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --replay-user-messages
      talk:
        - send: {type: user, origin: {kind: human, more: 1}, message: {role: user, content: one}}
        - *result
        - send: {type: user, message: {role: user, content: two}}
        - *result
        - send: {type: user, origin: {kind: peer, from: other}, message: {role: user, content: three}}
        - *result
    - claude -p four --continue
  compare: $config/projects/*/*.jsonl

drops-turn:
  script:
    turns: [{when: {prompt: three}, steps: [{write: {path: a.txt, content: a}}, {say: Never.}]}]
    default: {reply: ok}
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --session-id $uuid9 --permission-prompt-tool stdio
      talk:
        - send: {type: user, uuid: $uuid1, message: {role: user, content: one}}
        - expect: {type: assistant, uuid: $>first}
        - *result
        - send: {type: user, uuid: $uuid2, message: {role: user, content: two}}
        - expect: {type: assistant, uuid: $>second}
        - *result
        - send: {type: user, uuid: $uuid3, message: {role: user, content: three}}
        - expect: {type: assistant, uuid: $>call}
        - expect: {type: control_request}
        - send: {type: control_request, request_id: stop, request: {subtype: interrupt}}
        - *result
        - send: {type: user, uuid: $uuid4, message: {role: user, content: four}}
        - *result
    - claude -p go --resume $uuid9 --fork-session --resume-session-at $call --resume-drops-turn $uuid4
    - claude -p go --resume $uuid9 --fork-session --resume-session-at $second --resume-drops-turn $uuid3
    - claude -p go --resume $uuid9 --fork-session --resume-session-at $first --resume-drops-turn $uuid3 --output-format stream-json --verbose
    - claude -p go --resume $uuid9 --resume-session-at $first --resume-drops-turn two
    - claude -p go --resume-drops-turn $uuid1
    - claude -p --resume $uuid9 --output-format stream-json --verbose

subagent-metadata:
  files:
    mirrored.sh: |
      #!/bin/sh
      claude -p go --output-format stream-json --verbose --session-mirror "$@" | grep '"type":"agent_metadata"'
  script:
    default:
      steps:
        - subagent: {name: outer, task: Delegate., steps: [{subagent: {name: inner, task: Greet., steps: [{say: Hi.}]}}, {say: Greeted.}]}
        - {subagent: {name: failer, task: Fail., steps: [{fail: auth}]}, expect: failed}
        - say: Done.
  run:
    - ./mirrored.sh
    - cmd: [./mirrored.sh, --agents, {general-purpose: {description: Greets., prompt: Greet., model: sonnet}}]

forwarded-text:
  steps: [{subagent: {name: greeter, task: Greet., steps: [{think: Hm.}, {say: Hi.}]}}, {say: Done.}]
  run:
    cmd: *listen
    talk:
      - send: {type: control_request, request_id: a, request: {subtype: initialize, forwardSubagentText: true}}
      - expect: {type: control_response}
      - send: {type: user, message: {role: user, content: go}}
      - *result

last-prompt:
  steps: [{shell: touch a.txt}, {say: Done.}]
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio
    env: {CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1'}
    answer:
      - when: {type: control_request, request_id: $>id}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}}
    talk:
      - send: {type: control_request, request_id: a, request: {subtype: initialize, promptSuggestions: true}}
      - expect: {type: control_response}
      - send: {type: user, message: {role: user, content: one}}
      - expect: {state: idle}
      - send: {type: user, message: {role: user, content: "two\nlines"}}
      - expect: {state: idle}
  compare: $config/projects/*/*.jsonl

priorities:
  script:
    turns:
      - {when: {prompt: talk}, steps: [{say: Talking.}, {sleep: 120}], usage: {input: 100, output: 20}}
      - {when: {prompt: work}, steps: [{shell: 'touch $root/started; until [ -e $root/go ]; do sleep 0.1; done'}, {say: Never.}]}
      - {when: {prompt: write}, steps: [{write: {path: a.txt, content: a}}, {say: Never.}]}
      - {when: {prompt: patient}, steps: [{say: Waiting.}, {wait: {file: $root/more}}, {shell: echo hi}, {say: Finished.}]}
      - {when: {prompt: halt}, steps: [{say: Talking.}, {sleep: 120}], usage: {input: 100, output: 20}}
    default: {reply: ok, usage: {input: 100, output: 20}}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio --allowedTools Bash
    env: {CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1'}
    talk:
      - send: {type: user, message: {role: user, content: talk}}
      - expect: {type: assistant}
      - send: {type: user, priority: now, message: {role: user, content: one}}
      - *result
      - *result
      - send: {type: user, message: {role: user, content: work}}
      - exists: $root/started
      - send: {type: user, uuid: $uuid1, priority: now, message: {role: user, content: two}}
      - expect: {state: queued}
      - touch: $root/go
      - expect: {state: completed}
      - send: {type: user, message: {role: user, content: write}}
      - expect: {type: control_request}
      - send: {type: user, priority: now, message: {role: user, content: three}}
      - *result
      - *result
      - send: {type: user, message: {role: user, content: patient}}
      - expect: {type: assistant}
      - send: {type: user, uuid: $uuid2, priority: later, message: {role: user, content: four}}
      - expect: {state: queued}
      - touch: $root/more
      - expect: {state: completed}
      - send: {type: user, message: {role: user, content: halt}}
      - expect: {type: assistant}
      - send: {type: control_request, request_id: a, request: {subtype: interrupt, send_now: true, message_uuid: $uuid3}}
      - expect: {type: control_response}
      - send: {type: user, uuid: $uuid3, message: {role: user, content: five}}
      - expect: {state: queued}
      - send: {type: control_request, request_id: b, request: {subtype: interrupt, send_now: true, message_uuid: $uuid3}}
      - expect: {state: completed}

no-query:
  files: {$config/settings.json: {hooks: {UserPromptSubmit: [{hooks: [{type: command, command: $hook}]}]}}}
  script: {turns: [{when: {regex: '\Ago\Z'}, reply: Noted.}]}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --replay-user-messages
    talk:
      - send: {type: user, shouldQuery: false, message: {role: user, content: a note}}
      - *result
      - send: {type: user, message: {role: user, content: go}}
      - *result
  compare: $config/projects/*/*.jsonl
