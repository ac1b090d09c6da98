_logged: &logged [{hooks: [{type: command, command: $hook}]}]

report:
  files: {$config/settings.json: {hooks: {SubagentStart: *logged, PreToolUse: *logged, SubagentStop: *logged}}}
  script:
    default:
      steps:
        - subagent:
            name: scout
            task: Look around.
            steps: [{think: Hm.}, {say: Looking.}, {shell: echo hi}, {write: {path: a.txt, content: "a\n"}}, {say: Found it.}]
        - subagent: {name: idler, task: Do nothing., steps: [{say: Nothing done.}]}
        - subagent: {name: reader, task: Read it., steps: [{shell: echo again}, {read: a.txt}, {say: "Two lines\nof report."}]}
        - say: Done.
      usage: {input: 100, output: 10}
  run: claude -p go --output-format stream-json --verbose --permission-mode acceptEdits

troubles:
  env: {CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1'}
  script:
    default:
      steps:
        - subagent: {name: asker, task: Write., steps: [{say: Writing.}, {write: {path: a.txt, content: a}}, {say: Refused.}]}
        - subagent: {name: failer, task: Fail., steps: [{fail: auth}]}
        - subagent: {name: sleeper, task: Sleep., steps: [{shell: touch $root/started; sleep 120}]}
      usage: {input: 100, output: 10}
  run:
    cmd: >-
      claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio
      --forward-subagent-text --allowedTools Bash
    answer:
      - when: {type: control_request, request_id: $>id}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: deny, message: Not that.}}}}
    talk:
      - send: {type: user, message: {role: user, content: go}}
      - exists: $root/started
      - send: {type: control_request, request_id: stop, request: {subtype: interrupt}}
      - expect: {type: result}
