_new: &new {model: {providerID: anthropic, id: claude-sonnet-4-5}}
# The real server reads its config in the background. Until it has, a prompt would not go to the stub.
_stub-is-set: &stub-is-set
  http: {to: GET $url/api/provider/anthropic, poll: true, expect: {data: {api: {url: '$~127\.0\.0\.1'}}}}
_agents-are-set: &agents-are-set
  http: {to: GET $url/api/agent, poll: true, expect: {data: [{id: build}]}}

turns:
  files:
    a.txt: "one\n"
    opencode.json: {$schema: "https://opencode.ai/config.json", permission: {bash: {"touch *": ask, "rm *": deny}}}
  script:
    turns:
      - steps:
          - think: Plan it.
          - say: Working.
          - shell: echo hi; exit 2
          - edit: {path: a.txt, old: one, new: two}
          - write: {path: b.txt, content: new}
          - read: a.txt
          - shell: rm a.txt
          - shell: touch c.txt
          - ask: {question: Which?, options: [a, b]}
          - plan: [{text: Rest}]
          - say: Done.
        usage: {input: 100, output: 10}
      - steps: [{shell: touch d.txt}, {say: Never.}]
      - steps: [{fail: auth}]
      - steps: [{say: Waiting.}, {wait: {file: $root/never}}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: GET $url/api/location
      - *stub-is-set
      - *agents-are-set
      - listen: GET $url/api/event
      - expect: {type: server.connected}
      - http: {to: POST $url/api/session, body: *new, expect: {data: {id: $>session}}}
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: first}}, expect: {data: {id: $>first}}}
      - expect: {type: permission.v2.asked, data: {id: $>id}}
      - http: GET $url/api/permission/request
      - http: GET $url/api/session/active
      - http: {to: POST $url/api/session/$session/permission/$id/reply, body: {reply: always}}
      - expect: {type: question.v2.asked, data: {id: $>id}}
      - http: GET $url/api/permission/saved
      - http: GET $url/api/session/$session/question
      - http: {to: POST $url/api/session/$session/question/$id/reply, body: {answers: [[b]]}}
      - expect: {type: session.next.step.ended, data: {finish: stop}}
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: second}, delivery: queue}}
      - expect: {type: permission.v2.asked, data: {id: $>id}}
      - http: {to: POST $url/api/session/$session/permission/$id/reply, body: {reply: reject}}
      - expect: {type: session.next.tool.failed}
      - http: POST $url/api/session/$session/interrupt
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: third}}}
      - expect: {type: session.next.step.failed}
      - http: POST $url/api/session/$session/interrupt
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: fourth}}}
      - expect: {type: session.next.text.ended}
      - http: POST $url/api/session/$session/interrupt
      - http: {to: POST $url/api/session/$session/agent, body: {agent: plan}}
      - http: GET $url/api/session/$session/context
      - http: {to: GET $url/api/session/$session/message?limit=1, expect: {cursor: {next: $>cursor}}}
      - http: GET $url/api/session/$session/message?limit=2&cursor=$cursor
      - http: GET $url/api/session/$session/history?after=1&limit=2
      - http: {to: POST $url/api/session/$session/revert/stage, body: {messageID: $first}}
      - http: GET $url/api/fs/read/a.txt
      - http: POST $url/api/session/$session/revert/clear
      - http: {to: POST $url/api/session/$session/revert/stage, body: {messageID: $first, files: false}}
      - http: POST $url/api/session/$session/revert/commit
      - expect: {type: session.next.revert.committed}
      - http: GET $url/api/session/$session/context
      - signal: SIGTERM

lists:
  git: false
  files:
    opencode.json: {$schema: "https://opencode.ai/config.json", permission: {bash: ask}}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: GET $url/api/health
      - http: GET $url/api/location
      - http: GET $url/api/fs/list
      - http: {to: POST $url/api/session, body: *new, expect: {data: {id: $>one}}}
      - http: {to: POST $url/api/session, body: {agent: plan, location: {directory: $home}}}
      - http: {to: GET $url/api/session?limit=1, expect: {cursor: {next: $>cursor}}}
      - http: GET $url/api/session?cursor=$cursor
      - http: GET $url/api/session?cursor=x
      - http: GET $url/api/session?search=nothing
      - http: GET $url/api/session/ses_none
      - http: GET $url/api/session/none
      - http: {to: POST $url/api/session/$one/model, body: {model: {providerID: anthropic, id: claude-haiku-4-5}}}
      - http: {to: POST $url/api/session/$one/prompt, body: {id: msg_1, prompt: {text: later}, resume: false}}
      - http: {to: POST $url/api/session/$one/prompt, body: {id: msg_1, prompt: {text: other}, resume: false}}
      - http: {to: POST $url/api/session/$one/prompt, body: {prompt: {}}}
      - http: GET $url/api/session/$one/message
      - http: GET $url/api/session/$one/message/msg_none
      - http: GET $url/api/session/$one/message?limit=0
      - http: POST $url/api/session/$one/wait
      - http: GET $url/api/session/$one/permission/per_none
      - http: GET $url/api/provider/none
      - listen: GET $url/api/session/$one/event?after=1
      - expect: {type: session.next.prompt.admitted}
      - http: {to: POST $url/experimental/control-plane/move-session, body: {sessionID: $one, destination: {directory: $logs}}}
      - expect: {type: session.next.moved}
      - http: GET $url/session/$one
      - signal: SIGTERM

endings:
  git: false
  files: {a.txt: "one\ntwo\nthree\n", sub/b.txt: ""}
  script:
    turns:
      - steps:
          - tool: {name: read, input: {path: a.txt, offset: 2, limit: 1}}
          - tool: {name: read, input: {path: .}}
          - subagent: {name: general, task: Look., steps: [{say: Seen.}]}
          - say: So far
          - fail: max_tokens
      - steps: [{fail: refusal}]
      - steps: [{fail: rate_limit}]
      - steps: [{fail: context_length}]
      - steps: [{shell: touch started; sleep 600}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: GET $url/api/location
      - *stub-is-set
      - *agents-are-set
      - http: {to: POST $url/api/session, body: *new, expect: {data: {id: $>session}}}
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: first}}}
      - listen: GET $url/api/session/$session/event
      - expect: {data: {finish: length}}
      - http: POST $url/api/session/$session/interrupt
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: second}}}
      - expect: {type: $~step\.(ended|failed)}
      - http: POST $url/api/session/$session/interrupt
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: third}}}
      - expect: {type: session.next.step.failed}
      - http: POST $url/api/session/$session/interrupt
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: fourth}}}
      - expect: {type: session.next.step.failed}
      - http: POST $url/api/session/$session/interrupt
      - http: {to: POST $url/api/session/$session/prompt, body: {prompt: {text: fifth}}}
      - exists: started
      - http: POST $url/api/session/$session/interrupt
      - http: {to: POST $url/api/session/$session/agent, body: {agent: plan}}
      - expect: {type: session.next.agent.switched}
      - signal: SIGTERM
