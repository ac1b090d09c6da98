text:
  steps: [{say: Hello.}]
  run: [claude --version, claude -p hello, claude --nope]

permission-callback:
  steps: [{think: Hm.}, {write: {path: a.txt, content: one}}, {say: Done.}]
  files:
    $config/settings.json: {hooks: {PreToolUse: [{hooks: [{type: command, command: $hook}]}]}}
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio
      answer:
        - when: {type: control_request, request_id: $>id}
          do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}}
      talk:
        - send: {type: user, message: {role: user, content: write it}}
        - expect: {type: result, session_id: $>session}
    - claude -p again --resume $session --output-format json
