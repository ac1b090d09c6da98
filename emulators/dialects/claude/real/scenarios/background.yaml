_logged: &logged [{hooks: [{type: command, command: $hook}]}]
_result: &result {expect: {type: result}}

command:
  files: {$config/settings.json: {hooks: {Stop: *logged, UserPromptSubmit: *logged}}}
  script:
    turns:
      - when: {prompt: [task-notification, exit code 3]}
        reply: It failed.
        usage: {input: 10}
      - when: {prompt: one}
        steps: [{shell: 'until [ -e $root/go ]; do sleep 0.05; done; echo late; exit 3', background: true}, {say: Started.}]
      - when: {prompt: two}
        steps:
          - tool: {name: Bash, input: {command: true; sleep 120, timeout: 1000, description: Slow}}
          - {tool: {name: TaskStop, input: {task_id: unknown}}, expect: failed}
          - say: Left it running.
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --allowedTools Bash
    talk:
      - send: {type: user, message: {role: user, content: one}}
      - expect: {subtype: task_started, task_id: $>first}
      - *result
      - touch: $root/go
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: get_task_output, task_id: $first}}
      - expect: {type: control_response}
      - send: {type: control_request, request_id: b, request: {subtype: get_task_output, task_id: unknown}}
      - expect: {type: control_response}
      - send: {type: user, message: {role: user, content: two}}
      - expect: {subtype: task_started, task_id: $>second}
      - *result
      - send: {type: control_request, request_id: c, request: {subtype: stop_task, task_id: $second}}
      - expect: {type: control_response}

one-shot:
  files:
    $config/settings.json: {hooks: {Stop: [{hooks: [{type: command, command: touch $root/go}]}]}}
  script:
    turns:
      - {when: {prompt: task-notification}, reply: It has ended., usage: {input: 10}, times: 3}
      - when: {prompt: command}
        times: 2
        steps: [{shell: 'until rm $root/go; do sleep 0.05; done; sleep 0.5', background: true}, {say: Started.}]
      - when: {prompt: agent}
        steps:
          - background: true
            subagent:
              name: scout
              task: Look around.
              steps: [{wait: {file: $root/go}}, {sleep: 2}, {say: Looking.}, {shell: echo hi}, {write: {path: a.txt, content: a}}, {say: Found <it>.}]
          - say: Started.
  run:
    - claude -p command --allowedTools Bash
    - rm $root/go
    - claude -p command --allowedTools Bash --output-format json
    - rm $root/go
    - claude -p agent --output-format stream-json --verbose

stopped-agents:
  script:
    turns:
      - when: {prompt: start}
        times: 2
        steps:
          - {subagent: {name: sleeper, task: Sleep., steps: [{sleep: 120}]}, background: true}
          - say: Started.
      - {when: {prompt: task-notification}, reply: Noted., usage: {input: 10}}
      - {when: {prompt: end}, reply: Ended.}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose
    talk:
      - send: {type: user, message: {role: user, content: start}}
      - expect: {subtype: task_started, task_id: $>task}
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: stop_task, task_id: $task}}
      - *result
      - send: {type: user, message: {role: user, content: start}}
      - *result
      - send: {type: control_request, request_id: b, request: {subtype: interrupt}}
      - expect: {subtype: background_tasks_changed}
      - send: {type: user, message: {role: user, content: end}}
      - *result
