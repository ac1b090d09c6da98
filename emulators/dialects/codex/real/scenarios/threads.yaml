_moves:
  - &hello {send: {id: 1, method: initialize, params: {clientInfo: {name: conform, version: "1"}}}}
  - &hello_all
    send:
      id: 1
      method: initialize
      params: {clientInfo: {name: conform, version: "1"}, capabilities: {experimentalApi: true}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &open {send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: never}}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}
  - &go {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}}
  - &again {send: {id: 4, method: turn/start, params: {threadId: $thread, input: [{type: text, text: again}]}}}
  - &done {expect: {method: turn/completed, params: {threadId: $thread}}}

resume:
  files: {AGENTS.md: Be brief.}
  script:
    turns:
      - when: {turn: 1}
        steps: [{think: Hm.}, {shell: echo hi}, {write: {path: a.txt, content: one}}, {say: First.}]
      - {when: {turn: 2}, steps: [{fail: auth}]}
      - {when: {turn: 3}, reply: Third.}
  run:
    - {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *go, *done, *again, *done]}
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - &resume {send: {id: 2, method: thread/resume, params: {threadId: $thread}}}
        - &resumed {expect: {method: thread/goal/cleared}}
        - *again
        - *done
        - send: {id: 5, method: thread/resume, params: {threadId: $thread, excludeTurns: true, model: gpt-6-sol}}
        - *resumed

unloaded:
  run:
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - *open
        - *opened
        - *go
        - *done
        - &leave {send: {id: 5, method: thread/unsubscribe, params: {threadId: $thread}}}
        - expect: {id: 5}
        - *leave
        - expect: {id: 5}
        - *again
        - expect: {method: thread/status/changed, params: {status: {type: idle}}}
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send: {id: 2, method: thread/goal/set, params: {threadId: $thread, objective: ship}}
        - expect: {method: thread/goal/updated}
        - send: {id: 3, method: thread/resume, params: {threadId: $thread, excludeTurns: true}}
        - *done

fork:
  script: {turns: [{when: {turn: 1}, reply: First.}, {when: {turn: 2}, reply: Second., times: 2}]}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - *go
      - *done
      - run:
          cmd: codex app-server
          talk:
            - *hello
            - *greeted
            - send: {id: 2, method: thread/resume, params: {threadId: $thread, excludeTurns: true}}
            - expect: {id: 2}
            - send: {id: 3, method: thread/fork, params: {threadId: $thread, excludeTurns: true, sandbox: read-only}}
            - expect: {method: thread/started}
      - send: {id: 5, method: thread/fork, params: {threadId: $thread, model: gpt-5.5}}
      - *opened
      - *again
      - *done

library:
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - *go
      - *done
      - send: {id: 4, method: thread/name/set, params: {threadId: $thread, name: mine}}
      - expect: {method: thread/name/updated}
      - send: {id: 5, method: thread/read, params: {threadId: $thread, includeTurns: true}}
      - expect: {id: 5}
      - send: {id: 6, method: thread/list, params: {}}
      - expect: {id: 6}
      - send: {id: 13, method: thread/list, params: {searchTerm: mine}}
      - expect: {id: 13}
      - send: {id: 14, method: thread/list, params: {searchTerm: other}}
      - expect: {id: 14}
      - send: {id: 7, method: thread/loaded/list, params: {}}
      - expect: {id: 7}
      - send: {id: 8, method: thread/turns/list, params: {threadId: $thread}}
      - expect: {id: 8}
      - send: {id: 9, method: thread/archive, params: {threadId: $thread}}
      - expect: {method: thread/archived}
      - send: {id: 10, method: thread/list, params: {}}
      - expect: {id: 10}
      - send: {id: 11, method: thread/unarchive, params: {threadId: $thread}}
      - expect: {method: thread/unarchived}
      - send: {id: 12, method: thread/unsubscribe, params: {threadId: $thread}}
      - expect: {id: 12}

account:
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: model/list, params: {includeHidden: true}}
      - expect: {id: 2}
      - send: {id: 3, method: account/read, params: {}}
      - expect: {id: 3}
      - send: {id: 4, method: account/rateLimits/read}
      - expect: {id: 4}
      - send: {id: 5, method: configRequirements/read}
      - expect: {id: 5}
      - send: {id: 6, method: account/login/start, params: {type: apiKey, apiKey: made-up}}
      - expect: {method: account/updated}
      - send: {id: 7, method: account/logout}
      - expect: {method: account/updated}

trust:
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - &plain {send: {id: 2, method: thread/start, params: {cwd: $work, ephemeral: true}}}
      - *opened
      - send: {id: 3, method: thread/start, params: {cwd: $work, sandbox: workspace-write}}
      - *opened
      - *plain
      - *opened

rollout:
  script:
    turns:
      - steps: [{think: Hm.}, {shell: echo hi}, {write: {path: a.txt, content: one}}, {say: Done.}]
      - steps: [{fail: auth}]
  compare: $config/sessions/**/*.jsonl
  run: {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *go, *done, *again, *done]}
