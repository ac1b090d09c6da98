_steps: &steps
  - write: {path: a.txt, content: a}
  - write: {path: ../outside.txt, content: a}
  - write: {path: .claude/notes.txt, content: a}
  - read: ../home/notes.txt
  - shell: touch b.txt
  - shell: echo c > c.txt
  - shell: cat ../home/notes.txt
  - shell: sh -c true
  - shell: echo $(true)
  - shell: git status -s | wc -l && echo ok
  - shell: git push --force && make
  - say: Done.
_files: &files {$home/notes.txt: notes}
_listen: &listen claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio
_turn: &turn
  - send: {type: user, message: {role: user, content: go}}
  - expect: {type: result}

default: {steps: *steps, files: *files, run: claude -p go --output-format stream-json --verbose --permission-mode manual}

accept-edits:
  steps: *steps
  files: *files
  run: claude -p go --output-format stream-json --verbose --permission-mode acceptEdits

dont-ask:
  steps: [{write: {path: a.txt, content: a}}, {shell: touch b.txt}, {shell: echo read}, {say: Done.}]
  run: claude -p go --output-format stream-json --verbose --permission-mode dontAsk

plan-and-auto:
  steps: [{write: {path: a.txt, content: a}}, {read: ../home/notes.txt}, {shell: echo read}, {say: Done.}]
  files: *files
  run:
    - claude -p go --output-format stream-json --verbose --permission-mode plan
    - claude -p go --output-format stream-json --verbose --permission-mode plan --allowedTools Write
    - claude -p go --output-format stream-json --verbose --permission-mode auto

bypass:
  env: {IS_SANDBOX: '1'}
  steps: [{write: {path: .claude/a.txt, content: a}}, {shell: sh -c 'touch b.txt'}, {shell: git push}, {say: Done.}]
  run:
    - claude -p go --output-format stream-json --verbose --dangerously-skip-permissions --disallowedTools 'Bash(git push *)'
    - cmd:
        [claude, -p, go, --output-format, stream-json, --verbose, --permission-mode, bypassPermissions,
         --settings, {permissions: {disableBypassPermissionsMode: disable}}]

rules:
  files:
    secret/key.txt: key
    $config/settings.json: {permissions: {deny: [Edit(secret/**), Read(./secret/key.txt)], allow: [Edit(src/**)]}}
    .claude/settings.local.json: {permissions: {deny: ['Bash(rm:*)'], ask: [Bash(ls)]}}
  steps:
    - write: {path: src/a.txt, content: a}
    - write: {path: b.txt, content: b}
    - write: {path: secret/c.txt, content: c}
    - read: secret/key.txt
    - shell: cat secret/key.txt
    - shell: echo a && rm src/a.txt
    - shell: ls
    - shell: sh -c true
    - shell: sh -c true && make
    - shell: sh -c true > d.txt
    - say: Done.
  run: claude -p go --output-format stream-json --verbose --allowedTools 'Bash(sh *),Read'

host-denies:
  steps: *steps
  files: *files
  run:
    cmd: *listen
    answer:
      - when: {type: control_request, request_id: $>id}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: deny, message: Not that.}}}}
    talk: *turn

host-answers:
  steps:
    - shell: sh -c 'echo changed'
    - shell: sh -c 'echo invalid'
    - shell: sh -c 'echo error'
    - shell: sh -c 'echo remembered'
    - shell: sh -c 'echo unasked'
    - write: {path: a.txt, content: a}
    - write: {path: b.txt, content: b}
    - shell: make interrupted
    - say: Never.
  run:
    cmd: *listen
    answer:
      - when: {request_id: $>id, request: {input: {command: $~changed}}}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow, updatedInput: {command: echo other}}}}}
      - when: {request_id: $>id, request: {input: {command: $~invalid}}}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {allowed: true}}}}
      - when: {request_id: $>id, request: {input: {command: $~error}}}
        do: {send: {type: control_response, response: {subtype: error, request_id: $id, error: It broke.}}}
      - when: {request_id: $>id, request: {input: {command: $~interrupted}}}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: deny, message: Stop., interrupt: true}}}}
      - when: {request_id: $>id, request: {tool_name: Write, permission_suggestions: $>suggested}}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow, updatedPermissions: $suggested}}}}
      - when: {request_id: $>id, request: {tool_name: Bash}}
        do:
          send:
            type: control_response
            response:
              subtype: success
              request_id: $id
              response:
                behavior: allow
                updatedPermissions:
                  - {type: addRules, behavior: allow, destination: session, rules: [{toolName: Bash, ruleContent: sh *}]}
    talk: *turn

host-leaves:
  steps: [{write: {path: a.txt, content: a}}, {say: Done.}]
  run:
    cmd: *listen
    talk: [{send: {type: user, message: {role: user, content: go}}}, {expect: {type: control_request}}]

question:
  steps:
    - ask: {question: 'Which?', options: [Red, Blue]}
      if_answer: {Blue: [{ask: {question: 'Sure?', options: [Very, Hardly]}}, {say: Blue it is.}]}
    - say: Red it is.
  run:
    cmd: *listen
    answer:
      - when: {request_id: $>id, request: {input: {questions: $>questions}}}
        times: 1
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow, updatedInput: {questions: $questions, answers: {'Which?': Blue}}}}}}
      - when: {type: control_request, request_id: $>id}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}}
    talk: *turn
