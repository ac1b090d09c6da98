json:
  steps: [{write: {path: a.txt, content: one}}, {say: Done.}]
  run: opencode run --format json --title Test hello
  compare: {sqlite: $data/opencode.db, query: "select data from part order by id"}

serve:
  steps: [{shell: echo hi}, {say: Done.}]
  env: {OPENCODE_PERMISSION: '{"bash": "ask"}'}
  run:
    cmd: opencode serve --port 0
    answer:
      - when: {type: permission.asked, properties: {id: $>id}}
        do: {http: {to: POST $url/permission/$id/reply, body: {reply: once}}}
    talk:
      - expect: listening on (?P<url>\S+)
      - listen: GET $url/event
      - expect: {type: server.connected}
      - http: {to: POST $url/session, body: {title: Test}, expect: {id: $>session}}
      - http: {to: POST $url/session/$session/message, body: {parts: [{type: text, text: hello}]}}
      - expect: {type: session.idle}
      - signal: SIGTERM
