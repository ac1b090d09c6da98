_moves:
  - &hello
    send:
      id: 1
      method: initialize
      params: {clientInfo: {name: conform, version: "1"}, capabilities: {experimentalApi: true}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &full {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: never}
  - &open {send: {id: 2, method: thread/start, params: *full}}
  - &open_hooked {send: {id: 2, method: thread/start, params: {<<: *full, config: {bypass_hook_trust: true}}}}
  - &open_newer {send: {id: 2, method: thread/start, params: {<<: *full, model: gpt-6-sol}}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}
  - &go {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}}
  - &done {expect: {method: turn/completed, params: {threadId: $thread}}}
  - &log [{hooks: [{type: command, command: $hook}]}]
  - &rollouts $config/sessions/**/*.jsonl

plan:
  files:
    $config/config.toml: "tools.update_plan.enabled = true\n"
    $config/hooks.json: {hooks: {PreToolUse: *log, PostToolUse: *log}}
  steps:
    - plan: [{text: Read, status: in_progress}, {text: Fix}]
    - tool: {name: update_plan, input: {explanation: Half., plan: [{step: Read, status: completed}]}}
    - say: Done.
  run:
    - {cmd: codex app-server, talk: [*hello, *greeted, *open_hooked, *opened, *go, *done]}
    - codex exec --json --ephemeral go
    - codex exec -m gpt-5.5 --ephemeral go
    - codex exec --json --ephemeral -c tools.update_plan.enabled=false go
  compare: *rollouts

failures:
  script:
    turns:
      - steps: [{fail: usage_limit}]
      - steps: [{fail: max_tokens}]
      - steps: [{fail: {kind: usage_limit, resets_in: 259200}}]
      - steps: [{sleep: 0.01}, {fail: invalid_request}]
      - steps: [{fail: {kind: invalid_request, message: "No {such} field."}}]
      - steps: [{fail: refusal}]
      - steps: [{fail: {kind: auth, message: Expired.}}]
      - steps: [{say: Well}, {fail: usage_limit}]
      - steps: [{say: Well}, {fail: invalid_request}]
      - steps: [{say: Well}, {fail: max_tokens}]
      - steps: [{say: Well}, {fail: {kind: refusal, message: Not that.}}]
      - steps: [{fail: usage_limit}]
      - steps: [{say: Well}, {fail: max_tokens}]
  run:
    - cmd: codex app-server
      talk:
        [*hello, *greeted, *open, *opened, *go, *done, *go, *done, *go, *done, *go, *done, *go, *done, *go, *done,
         *go, *done, *go, *done, *go, *done, *go, *done, *go, *done]
    - codex exec --json go
    - codex exec go

compact:
  files:
    $config/hooks.json: {hooks: {PreCompact: *log, PostCompact: *log, SessionStart: *log, Stop: *log}}
  script:
    turns:
      - steps: [{compact: First.}, {shell: "exit 0"}, {compact: Second.}, {say: Well}, {compact: Third.}, {say: Done.}]
      - steps: [{say: Done.}, {compact: Last.}]
        usage: {input: 100, output: 5}
      - {reply: Full., usage: {input: 245000}}
      - reply: Room again.
    default: {steps: [{compact: Short.}, {say: Done.}]}
  run:
    - cmd: codex app-server
      talk: [*hello, *greeted, *open_hooked, *opened, *go, *done, *go, *done, *go, *done, *go, *done]
    - codex exec --json --ephemeral go
    - codex exec --ephemeral go
  compare: *rollouts

# The first command ends only once the client has seen the second one end, so they must run at once.
parallel:
  steps:
    - parallel:
        - shell: until [ -e $root/first ]; do sleep 0.05; done; rm $root/first
        - shell: until [ -e $root/second ]; do sleep 0.05; done; rm $root/second; exit 3
          expect: failed
        - write: {path: a.txt, content: one}
        - read: a.txt
    - say: Done.
  run:
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - *open
        - *opened
        - *go
        - &first {seen: {method: item/started, params: {item: {command: $~first}}}}
        - &second {seen: {method: item/started, params: {item: {command: $~second}}}}
        - touch: $root/second
        - &second_ended {expect: {method: item/completed, params: {item: {command: $~second}}}}
        - touch: $root/first
        - *done
    - cmd: codex app-server
      talk:
        [*hello, *greeted, *open_newer, *opened, *go, *first, *second, {touch: $root/second}, *second_ended,
         {touch: $root/first}, *done]

# Both calls ask at once. The first one runs, but its end is held back until the second is answered.
parallel-approvals:
  steps:
    - parallel: [{shell: echo first > ran}, {shell: sleep 1; echo second; sleep 60}]
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: thread/start, params: {<<: *full, approvalPolicy: untrusted}}
      - *opened
      - *go
      - seen: {method: $~requestApproval, id: $>one, params: {command: $~first, turnId: $>turn}}
      - seen: {method: $~requestApproval, id: $>two, params: {command: $~second}}
      - send: {id: $one, result: {decision: accept}}
      - exists: ran
      - seen: {method: serverRequest/resolved}
      - send: {id: $two, result: {decision: accept}}
      - seen: {method: item/completed, params: {item: {command: $~first}}}
      - seen: {method: item/commandExecution/outputDelta, params: {delta: $~second}}
      - send: {id: 4, method: turn/interrupt, params: {threadId: $thread, turnId: $turn}}
      - *done

background:
  files: {$config/hooks.json: {hooks: {PostToolUse: *log}}}
  steps:
    - {shell: "until [ -e $root/go ]; do sleep 0.05; done; rm $root/go; echo late; exit 2", background: true}
    - say: Started.
  run:
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - *open_hooked
        - *opened
        - *go
        - *done
        - touch: $root/go
        - expect: {method: item/completed, params: {item: {type: commandExecution}}}
    - codex exec --json --ephemeral --yolo go
  compare: *rollouts

terminals:
  script:
    turns:
      - steps: [{shell: sleep 60, background: true}, {say: Started.}]
      - steps: [{shell: sleep 1; echo late; sleep 61}]
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - *go
      - *done
      - &list {send: {id: 4, method: thread/backgroundTerminals/list, params: {threadId: $thread}}}
      - expect: {id: 4, result: {data: [{processId: $>process}]}}
      - &terminate
        send: {id: 5, method: thread/backgroundTerminals/terminate, params: {threadId: $thread, processId: $process}}
      - seen: {id: 5}
      - seen: {method: item/completed, params: {item: {command: $~60}}}
      - *terminate
      - expect: {id: 5, result: {terminated: false}}
      - *go
      - expect: {method: item/commandExecution/outputDelta, params: {turnId: $>turn}}
      - send: {id: 6, method: turn/interrupt, params: {threadId: $thread, turnId: $turn}}
      - *done
      - *list
      - expect: {id: 4}
      - send: {id: 7, method: thread/backgroundTerminals/clean, params: {threadId: $thread}}
      - seen: {id: 7}
      - seen: {method: item/completed, params: {item: {command: $~61}}}

subagents:
  script:
    turns:
      - when: {prompt: go}
        times: always
        steps:
          - subagent: {name: slow, task: Wait., steps: [{wait: {file: $root/slow}}, {shell: rm $root/slow}, {say: Late.}]}
            background: true
          - parallel:
              - subagent: {name: worker, task: One., steps: [{wait: {file: $root/one}}, {shell: rm $root/one}, {fail: server}]}
                if_failed: [{say: One failed.}]
              - subagent: {name: worker, task: Two., steps: [{wait: {file: $root/two}}, {shell: rm $root/two}, {say: B.}]}
          - say: Done.
  run:
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - *open
        - *opened
        - *go
        - &waiting {expect: {method: item/started, params: {item: {tool: wait}}}}
        - touch: $root/two
        - expect: {method: turn/completed}
        - touch: $root/one
        - *done
        - touch: $root/slow
        - expect: {method: turn/completed}
    - cmd: codex app-server
      talk:
        [*hello, *greeted, *open_newer, *opened, *go, *waiting, {touch: $root/two}, *waiting, {touch: $root/one}, *done,
         {touch: $root/slow}, {expect: {method: item/completed, params: {item: {kind: completed}}}}]
