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
  - &running {expect: {method: item/completed, params: {turnId: $>turn, item: {type: agentMessage}}}}

text:
  script:
    turns:
      - steps: [{think: Hm.}, {say: One.}, {say: "Two: né ✓"}]
        usage: {input: 1200, output: 30, cache_read: 100, cache_write: 7}
      - {when: {schema: true, effort: high, model: gpt-6-sol}, reply: {good: true}}
  run:
    cmd: codex app-server --stdio
    talk:
      - *hello
      - *greeted
      - send: {method: initialized}
      - send: {id: 2, method: thread/start, params: {model: gpt-5.5, serviceTier: priority}}
      - *opened
      - *go
      - *done
      - send:
          id: four
          method: turn/start
          params:
            threadId: $thread
            input: [{type: text, text: review}]
            clientUserMessageId: mine
            model: gpt-6-sol
            effort: high
            outputSchema: {type: object, properties: {}, additionalProperties: false}
      - *done

failures:
  script:
    turns:
      - steps: [{fail: auth}]
      - steps: [{fail: rate_limit}]
      - steps: [{fail: overloaded}]
      - steps: [{fail: server}]
      - steps: [{fail: model_not_found}]
  run: &six_turns
    cmd: codex app-server
    talk: [*hello, *greeted, *open, *opened, *go, *done, *go, *done, *go, *done, *go, *done, *go, *done, *go, *done]

failures-midway:
  script:
    turns:
      - steps: [{say: Well}, {fail: auth}]
      - steps: [{say: Well}, {fail: rate_limit}]
      - steps: [{say: Well}, {fail: overloaded}]
      - steps: [{say: Well}, {fail: model_not_found}]
      - steps: [{shell: "true"}, {say: Well}, {fail: server}]
      - steps: [{say: Well}, {fail: context_length}]
  run: *six_turns

retry:
  steps: [{retry: server}, {retry: auth}, {say: Well}, {retry: server}, {say: Done.}]
  run: {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *go, *done]}

compaction:
  script: {turns: [{steps: [{fail: context_length}]}], default: {reply: ok}}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - *go
      - *done
      - *again
      - *done
      - send: {id: 5, method: thread/compact/start, params: {threadId: $thread}}
      - *done

steering:
  script:
    turns:
      - {when: {prompt: go}, steps: [{say: Waiting.}, {sleep: 60}, {say: Never.}]}
      - {when: {prompt: left}, steps: [{say: Left.}, {shell: "until [ -e $root/go ]; do sleep 0.1; done"}, {say: Never.}]}
      - {when: {prompt: again}, reply: Done.}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - send: {id: 9, method: turn/steer, params: {threadId: $thread, expectedTurnId: x, input: [{type: text, text: early}]}}
      - expect: {id: 9}
      - *go
      - *running
      - send: {id: 10, method: turn/steer, params: {threadId: $thread, expectedTurnId: x, input: [{type: text, text: wrong}]}}
      - expect: {id: 10}
      - send:
          id: 11
          method: turn/steer
          params: {threadId: $thread, expectedTurnId: $turn, clientUserMessageId: c1, input: [{type: text, text: left}]}
      - expect: {method: item/started, params: {item: {type: commandExecution}}}
      - *again
      - expect: {id: 4}
      - touch: $root/go
      - *done

interrupts:
  script:
    turns:
      - steps: [{say: Waiting.}, {sleep: 60}]
      - steps: [{say: Running.}, {shell: sleep 1; echo late; sleep 60}]
      - reply: Back.
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - *go
      - *running
      - send: {id: 9, method: turn/interrupt, params: {threadId: $thread, turnId: x}}
      - expect: {id: 9}
      - &interrupt {send: {id: 10, method: turn/interrupt, params: {threadId: $thread, turnId: $turn}}}
      - *done
      - *go
      - *running
      - expect: {method: item/commandExecution/outputDelta}
      - *interrupt
      - *done
      - *again
      - *done
      - send: {id: 11, method: turn/interrupt, params: {threadId: $thread, turnId: $uuid1}}
      - expect: {id: 11}

endings:
  steps: [{say: Waiting.}, {sleep: 60}]
  run:
    - {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *go, *running, {cut: stdout}]}
    - {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *go, *running, {cut: stdout}, {signal: SIGTERM}]}
    - {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *go, *running, {cut: stdout}, {signal: SIGINT}]}

goal:
  script:
    turns:
      - {when: {prompt: ship}, steps: [{shell: "true"}, {say: Halfway.}], usage: {input: 10, output: 2, cache_read: 100}}
      - {when: {prompt: ship}, steps: [{tool: {name: update_goal, input: {status: complete}}}, {say: Shipped.}]}
      - {when: {prompt: break}, steps: [{fail: auth}]}
    default: {reply: Met.}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - send: {id: 3, method: thread/goal/set, params: {threadId: $thread, objective: ship}}
      - *done
      - *done
      - send: {id: 4, method: thread/goal/get, params: {threadId: $thread}}
      - expect: {id: 4}
      - &clear {send: {id: 5, method: thread/goal/clear, params: {threadId: $thread}}}
      - &cleared {expect: {method: thread/goal/cleared}}
      - send: {id: 6, method: thread/goal/set, params: {threadId: $thread, objective: break}}
      - *done
      - *clear
      - *cleared
      - send: {id: 7, method: thread/goal/set, params: {threadId: $thread, objective: anything}}
      - *done

goal-usage:
  script:
    turns:
      - {reply: Halfway., usage: {input: 10, output: 2, cache_read: 100}}
      - steps: [{fail: auth}]
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - send: {id: 3, method: thread/goal/set, params: {threadId: $thread, objective: ship}}
      - *done
      - *done

goal-limits:
  script:
    turns:
      - {when: {prompt: spend}, reply: Spent., usage: {input: 100, output: 20}}
      - {when: {prompt: stall}, steps: [{say: Waiting.}, {sleep: 60}]}
  run:
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - *open
        - *opened
        - send: {id: 3, method: thread/goal/set, params: {threadId: $thread, objective: spend, tokenBudget: 50}}
        - *done
        - *clear
        - *cleared
        - send: {id: 6, method: thread/goal/set, params: {threadId: $thread, objective: stall}}
        - *running
        - *interrupt
        - *done
        - send: {id: 7, method: thread/goal/get, params: {threadId: $thread}}
        - expect: {id: 7}
    - cmd: codex app-server --disable goals
      talk:
        - *hello
        - *greeted
        - *open
        - *opened
        - send: {id: 3, method: thread/goal/set, params: {threadId: $thread, objective: ship}}
        - expect: {id: 3}

refusals:
  run:
    cmd: codex app-server
    talk:
      - send: {id: 0, method: thread/start, params: {}}
      - expect: {id: 0}
      - *hello
      - *greeted
      - *hello
      - &refused {expect: {error: {code: -32600}}}
      - send: not JSON
      - send: "[]"
      - send: {method: nope}
      - send: {id: 2, method: nope, params: {}}
      - *refused
      - send: {id: 3, method: thread/start}
      - *refused
      - send: {id: 4, method: thread/start, params: {model: 3}}
      - *refused
      - send: {id: 5, method: thread/start, params: {approvalPolicy: on-failure}}
      - *refused
      - send: {id: 6, method: thread/start, params: {config: {sandbox_mode: x}}}
      - *refused
      - send: {id: 7, method: turn/start, params: {input: []}}
      - *refused
      - send: {id: 8, method: turn/start, params: {threadId: x, input: []}}
      - *refused
      - send: {id: 9, method: turn/start, params: {threadId: $uuid1, input: []}}
      - *refused
      - send: {id: 10, method: turn/start, params: {threadId: $uuid1, input: hello}}
      - *refused
      - send: {id: 11, method: turn/start, params: {threadId: $uuid1, input: [{type: text}]}}
      - *refused
      - send: {id: 12, method: turn/start, params: {threadId: $uuid1, input: [], sandboxPolicy: {type: read-only}}}
      - *refused
      - send:
          id: 13
          method: turn/start
          params: {threadId: $uuid1, input: [], collaborationMode: {mode: plan, settings: {model: gpt-5.5}}}
      - *refused
      - send: {id: 16, method: turn/start, params: {input: [{type: text, text: 1}], model: 2}}
      - *refused
      - send: {id: 17, method: turn/start, params: {model: 2, input: [{text: a}]}}
      - *refused
      - send: {id: 18, method: thread/start, params: {approvalPolicy: granular}}
      - *refused
      - send: {id: 19, method: thread/goal/set, params: {threadId: $uuid1, tokenBudget: 1.0}}
      - *refused
      - send: {id: 14, method: thread/resume, params: {threadId: $uuid1}}
      - *refused
      - *open
      - *opened
      - send: {id: 15, method: thread/fork, params: {threadId: $thread}}
      - *refused
