_hello: &hello {parts: [{type: text, text: hello}]}

turn:
  script:
    turns:
      - steps: [{think: Plan it.}, {say: Writing.}, {write: {path: a.txt, content: one}}, {shell: echo hi}, {say: Done.}]
        usage: {input: 1200, output: 300, cache_read: 50, cache_write: 7}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: *hello}
      - expect: {type: session.idle}
      - http: GET $url/session/$session/message?limit=2
      - http: GET $url/session/$session
      - http: GET $url/session/status
      - signal: SIGTERM

permissions:
  env: {OPENCODE_PERMISSION: '{"bash": "ask", "edit": "ask"}'}
  script:
    turns:
      - steps: [{shell: git log -0}, {shell: git log -0 --oneline}, {write: {path: a.txt, content: one}}, {shell: rm a.txt}, {shell: rm a.txt}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {type: permission.asked, properties: {id: $>id}}
      - http: GET $url/permission
      - http: {to: POST $url/permission/$id/reply, body: {reply: always}}
      - expect: {type: permission.asked, properties: {id: $>id}}
      - http: {to: POST $url/session/$session/permissions/$id, body: {response: once}}
      - expect: {type: permission.asked, properties: {id: $>id}}
      - http: {to: POST $url/permission/$id/reply, body: {reply: reject, message: Keep it.}}
      - expect: {type: permission.asked, properties: {id: $>id}}
      - http: {to: POST $url/permission/$id/reply, body: {reply: reject}}
      - expect: {type: session.idle}
      - http: {to: POST $url/permission/$id/reply, body: {reply: once}}
      - signal: SIGTERM

questions:
  git: false
  steps: [{ask: {question: Colour?, options: [red, blue]}}, {say: Noted.}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {type: question.asked, properties: {id: $>id}}
      - http: GET $url/question
      - http: {to: POST $url/question/$id/reply, body: {answers: [[blue]]}}
      - expect: {type: session.idle}
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {type: question.asked, properties: {id: $>id}}
      - http: POST $url/question/$id/reject
      - expect: {type: session.idle}
      - signal: SIGTERM

abort:
  git: false
  script:
    turns:
      - steps: [{say: Waiting.}, {wait: {file: $root/never}}]
      - steps: [{shell: echo started; sleep 60}]
      - steps: [{read: $logs/outside}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {properties: {part: {text: Waiting.}}}
      - http: GET $url/session/status
      - http: POST $url/session/$session/abort
      - expect: {type: session.idle}
      - expect: {type: session.idle}
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {properties: {part: {state: {metadata: {output: $~started}}}}}
      - http: POST $url/session/$session/abort
      - expect: {type: session.idle}
      - expect: {type: session.idle}
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {type: permission.asked, properties: {id: $>id}}
      - http: POST $url/session/$session/abort
      - expect: {type: session.idle}
      - expect: {type: session.idle}
      - http: GET $url/permission
      - http: POST $url/session/$session/abort
      - expect: {type: session.idle}
      - signal: SIGTERM

steering:
  git: false
  script:
    turns:
      - steps: [{say: First.}, {wait: {file: $root/go}}, {shell: echo hi}, {say: Dropped.}]
      - steps: [{say: Steered.}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {properties: {part: {text: First.}}}
      - http: {to: POST $url/session/$session/prompt_async, body: {parts: [{type: text, text: instead}]}}
      - expect: {properties: {part: {text: instead}}}
      - touch: $root/go
      - expect: {type: session.idle}
      - signal: SIGTERM

structured:
  git: false
  script: {turns: [{when: {schema: true}, reply: {good: true}, usage: {input: 9, output: 3}}, {reply: Prose.}]}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: &shaped
          to: POST $url/session/$session/message
          body: {parts: [{type: text, text: judge}], format: {type: json_schema, schema: {type: object}}}
      - expect: {type: session.idle}
      - http: *shaped
      - expect: {type: session.idle}
      - http:
          to: POST $url/session/$session/message
          body: {parts: [{type: text, text: list}], format: {type: json_schema, schema: {type: array}}}
      - expect: {type: session.error}
      - signal: SIGTERM

failures:
  git: false
  script:
    turns:
      - steps: [{fail: auth}]
      - steps: [{fail: overloaded}]
      - steps: [{retry: server}, {say: Recovered.}]
      - steps: [{fail: context_length}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: *hello}
      - expect: {type: session.idle}
      - expect: {type: session.idle}
      - http: {to: POST $url/session/$session/message, body: *hello}
      - expect: {type: session.idle}
      - expect: {type: session.idle}
      - http: {to: POST $url/session/$session/message, body: *hello}
      - expect: {type: session.idle}
      - http: {to: POST $url/session/$session/message, body: *hello}
      - expect: {type: session.idle}
      - http: {to: POST $url/session/$session/message, body: {parts: [], agent: nobody}}
      - expect: {type: session.error}
      - signal: SIGTERM

subagent:
  git: false
  steps: [{subagent: {name: general, task: Look, steps: [{say: Seen.}]}}, {say: Done.}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: *hello}
      - expect: {type: session.idle, properties: {sessionID: $session}}
      - http: GET $url/session/$session/children
      - signal: SIGTERM

sessions:
  git: false
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http:
          to: POST $url/session/$session/message
          body: {parts: [{type: text, text: note}], noReply: true, system: Be brief., tools: {bash: false}, variant: high}
      - http: {to: PATCH $url/session/$session, body: {title: Renamed}}
      - http: {to: POST $url/session/$session/fork, body: {}, expect: {id: $>fork}}
      - http: GET $url/session?search=fork
      - http: DELETE $url/session/$fork
      - http: GET $url/session/$fork
      - http: GET $url/session/$session/todo
      - http: {to: POST $url/session/$session/summarize, body: {providerID: anthropic, modelID: claude-sonnet-4-5}}
      - expect: {type: session.idle}
      - signal: SIGTERM

bad-requests:
  files: {broken/opencode.json: {model: 3}}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: {}}
      - http: {to: POST $url/session/$session/message, body: []}
      - http: {to: POST $url/session/$session/message, body: {parts: 3}}
      - http: {to: POST $url/session/$session/message, body: {parts: [{type: nonsense}]}}
      - http: {to: POST $url/session/$session/message, body: {parts: [{type: text}]}}
      - http: {to: POST $url/session/$session/message, body: {parts: [], model: name}}
      - http: {to: POST $url/session/$session/message, body: {parts: [], messageID: x}}
      - http: {to: POST $url/session, body: {title: 3}}
      - http: {to: POST $url/session/ses_missing/prompt_async, body: *hello}
      - http: GET $url/session/$session/message?limit=x
      - http: GET $url/session/$session/message/msg_missing
      - http: {to: POST $url/permission/per_missing/reply, body: {reply: maybe}}
      - http: POST $url/question/que_missing/reject
      - http: GET $url/session?directory=$work/broken
      - signal: SIGTERM

password:
  env: {OPENCODE_SERVER_PASSWORD: sesame}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - http: GET $url/global/health
      - http: {to: GET $url/session, headers: {authorization: Basic b3BlbmNvZGU6d3Jvbmc=}}
      - http: {to: GET $url/global/health, headers: {authorization: Basic b3BlbmNvZGU6c2VzYW1l}}
      - http: GET $url/api/session
      - http: GET $url/session?auth_token=b3BlbmNvZGU6c2VzYW1l
      - signal: SIGTERM

instance:
  files: {sub/a.txt: a}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/global/event
      - expect: {payload: {type: server.connected}}
      - http: {to: POST $url/session, body: {title: Sub}, headers: {x-opencode-directory: $work/sub}}
      - expect: {payload: {type: session.created}}
      - http: GET $url/vcs
      - http: GET $url/lsp
      - http: {to: POST $url/mcp, body: {name: off, config: {type: local, command: [none], enabled: false}}}
      - http: {to: POST $url/log, body: {service: test, level: info, message: hi}}
      - http: GET $url/config
      - signal: SIGTERM

summary:
  script: {turns: [{steps: [{write: {path: a.txt, content: one}}, {sleep: 2}, {say: Done.}], usage: {input: 9, output: 3}}]}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: *hello, expect: {info: {parentID: $>prompt}}}
      - expect: {type: session.updated, properties: {info: {tokens: {input: 9}}}}
      - expect: {type: session.diff}
      - expect: {type: message.updated, properties: {info: {role: user}}}
      - seen: {type: session.idle}
      - http: GET $url/session/$session/diff?messageID=$prompt
      - http: GET $url/session/$session/message/$prompt
      - signal: SIGTERM

running-tool:
  git: false
  env: {OPENCODE_PERMISSION: '{"bash": "ask"}'}
  steps: [{shell: echo hi}, {tool: {name: todowrite, input: {todos: [{content: Test, status: pending, priority: high}]}}}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/prompt_async, body: *hello}
      - expect: {properties: {part: {state: {status: pending}}}}
      - expect: {properties: {part: {state: {status: running, metadata: $absent}}}}
      - seen: {type: permission.asked, properties: {id: $>id}}
      - http: {to: POST $url/permission/$id/reply, body: {reply: once}}
      - expect: {properties: {part: {state: {status: running, metadata: {output: ""}}}}}
      - expect: {properties: {part: {state: {status: completed}}}}
      - expect: {type: session.idle}
      - http: GET $url/session/$session/todo
      - signal: SIGTERM

command:
  git: false
  files: {$config/opencode.json: {command: {greet: {template: "Greet $1."}}}}
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/command, body: {command: greet, arguments: Ann}}
      - expect: {type: command.executed}
      - http: {to: POST $url/tui/show-toast, body: {message: Hello, variant: info}}
      - expect: {type: tui.toast.show}
      - http: GET $url/project/current
      - http: POST $url/instance/dispose
      - expect: {type: server.instance.disposed}
      - signal: SIGTERM

heartbeat:
  git: false
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.heartbeat}
      - signal: SIGTERM
