_run: &run opencode run --format json --title Test hello
_hello: &hello {parts: [{type: text, text: hello}]}
_messages: &messages
  sqlite: $data/opencode.db
  query: >-
    select m.id, json_extract(m.data, '$.parentID') parent, json_extract(m.data, '$.agent') agent,
    json_extract(m.data, '$.finish') finish, json_extract(m.data, '$.error') error,
    json_remove(p.data, '$.state.time', '$.time') part
    from message m join part p on p.message_id = m.id order by m.session_id, m.id, p.id

one-shot:
  git: false
  files:
    a.txt: "one\ntwo\n"
    $config/agents/critic.md: "---\ndescription: Objects\nmode: subagent\npermission: {bash: deny}\n---\nObject.\n"
  script:
    turns:
      - steps:
          - parallel:
              - shell: until test -e b.txt; do sleep 0.05; done; sleep 1; cat b.txt
              - write: {path: b.txt, content: there}
          - subagent: {type: critic, task: Judge it, steps: [{shell: rm a.txt, expect: refused}, {say: Bad.}]}
          - {subagent: {name: general, task: Later, steps: [{say: Never.}]}, background: true, expect: failed}
          - {shell: touch never, background: true, expect: refused}
          - plan: [{text: One, status: completed}, {text: Two, status: in_progress}, {text: Three}]
          - compact: So far.
          - say: Going on.
          - fail: max_tokens
      - steps: [{plan: [{text: One}]}, {say: Done.}, {compact: All of it.}]
  run: [*run, opencode run --continue again]
  compare: *messages

server:
  git: false
  env: {OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "true", OPENCODE_PERMISSION: '{"webfetch": "ask"}'}
  script:
    turns:
      - steps: [{say: Partly.}, {fail: refusal}]
      - steps: [{fail: max_tokens}]
      - steps: [{fail: {kind: invalid_request, message: Not so.}}]
      - steps: [{fail: {kind: usage_limit, resets_in: 60}}]
      - steps: [{compact: So far.}, {say: Done.}]
      - steps: [{subagent: {name: general, task: Later, steps: [{wait: {file: $root/go}}, {say: Late.}]}, background: true}, {say: Started.}]
  run:
    cmd: opencode serve --port 0
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - &prompt {http: {to: POST $url/session/$session/message, body: *hello}}
      - *prompt
      - *prompt
      - *prompt
      - *prompt
      - *prompt
      - expect: {properties: {part: {text: Started.}}}
      - expect: {type: session.idle, properties: {sessionID: $session}}
      - touch: $root/go
      - expect: {type: session.idle, properties: {sessionID: $session}}
      - signal: SIGTERM
  compare: *messages

acp:
  git: false
  script:
    turns:
      - steps:
          - shell: echo iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg== | base64 -d > dot.png
          - read: dot.png
          - plan: [{text: One}]
          - compact: So far.
          - fail: refusal
      - steps: [{say: Partly.}, {fail: max_tokens}]
  run:
    cmd: opencode acp
    talk:
      - send: {jsonrpc: "2.0", id: 1, method: initialize, params: {protocolVersion: 1, clientCapabilities: {}}}
      - expect: {id: 1}
      - send: {jsonrpc: "2.0", id: 2, method: session/new, params: {cwd: $work, mcpServers: []}}
      - expect: {id: 2, method: $absent, result: {sessionId: $>session}}
      - expect: {params: {update: {sessionUpdate: available_commands_update}}}
      - send: {jsonrpc: "2.0", id: 3, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: hello}]}}
      - expect: {id: 3, method: $absent}
      - send: {jsonrpc: "2.0", id: 4, method: session/prompt, params: {sessionId: $session, prompt: [{type: text, text: again}]}}
      - expect: {id: 4, method: $absent}
