# Each hook has an `if` that gives it one call.
_steps: &steps
  [{shell: touch 0}, {shell: touch 1}, {shell: touch 2}, {shell: touch 3}, {shell: touch 4}, {shell: touch 5},
   {shell: touch 6}, {shell: touch 7}, {shell: touch 8}, {shell: touch 9}, {say: Done.}]
_files: &files
  deny.json: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: deny, permissionDecisionReason: Not that.}}
  allow.json: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: allow}}
  ask.json: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: ask, permissionDecisionReason: Check.}}
  defer.json: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: defer}}
  other.json: {hookSpecificOutput: {hookEventName: PostToolUse, permissionDecision: deny}}
  nameless.json: {hookSpecificOutput: {permissionDecision: deny}}

invalid-output:
  steps: *steps
  files:
    <<: *files
    $config/settings.json:
      hooks:
        PreToolUse:
          - hooks:
              - {type: command, if: Bash(touch 0), command: cat nameless.json}
              - {type: command, if: Bash(touch 1), command: cat other.json}
              - {type: command, if: Bash(touch 2), command: 'echo ''{"decision": "deny"}'''}
              - {type: command, if: Bash(touch 3), command: 'echo ''{"decision": "block", "reason": null}'''}
              - {type: command, if: Bash(touch 4), command: echo Checking; cat deny.json}
              - {type: command, if: Bash(touch 5), command: cat deny.json deny.json}
              - {type: command, if: Bash(touch 6), command: cat deny.json; exit 1}
              - {type: command, if: Bash(touch 7), command: cat allow.json; exit 2}
              - {type: command, if: Bash(touch 8), command: cat nameless.json, onFailure: block}
              - {type: command, if: Bash(touch 9), command: 'echo ''{"decision": "block", "novelty": 1}'''}
  run: claude -p go --allowedTools Bash --output-format stream-json --verbose --include-hook-events

# The first hook of each call ends only after the second has started.
at-once:
  steps: [{shell: touch 0}, {shell: touch 1}, {shell: touch 2}, {shell: touch 3}, {shell: touch 4}, {shell: touch 5}, {say: Done.}]
  files:
    <<: *files
    change.json: {hookSpecificOutput: {hookEventName: PreToolUse, updatedInput: {command: touch changed, novelty: 1}}}
    empty.json: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: allow, updatedInput: {}}}
    after: "#!/bin/sh\nuntil [ -e $1 ]; do sleep 0.01; done\n"
    $config/settings.json:
      hooks:
        PreToolUse:
          - hooks:
              - {type: command, if: Bash(touch 0), command: ./after a; cat allow.json}
              - {type: command, if: Bash(touch 0), command: touch a; cat deny.json}
              - {type: command, if: Bash(touch 1), command: ./after b; cat allow.json}
              - {type: command, if: Bash(touch 1), command: touch b; cat ask.json}
              - {type: command, if: Bash(touch 2), command: ./after c; cat deny.json}
              - {type: command, if: Bash(touch 2), command: touch c; cat defer.json}
              - {type: command, if: Bash(touch 3), command: ./after d; cat allow.json}
              - {type: command, if: Bash(touch 3), command: touch d; cat change.json}
              - {type: command, if: Bash(touch 4), command: cat empty.json}
              - {type: command, if: Bash(touch 5), command: ./after 5; exit 2, async: true}
              - {type: command, if: Bash(touch 5), command: 'echo ''{"async": true}''; ./after 5; exit 2'}
              - {type: command, if: Bash(touch 5), command: cat allow.json}
  run: claude -p go --output-format stream-json --verbose

# A hook's allow lifts neither a rule nor the protection of a path. Hooks see absolute paths.
against-rules:
  steps:
    - shell: rm a.txt
    - shell: git push
    - write: {path: .git/notes, content: a}
    - tool: {name: Write, input: {file_path: ../outside.txt, content: a}}
    - read: a.txt
    - say: Done.
  files:
    <<: *files
    a.txt: a
    other-file.json: {hookSpecificOutput: {hookEventName: PreToolUse, updatedInput: {file_path: .env}}}
    $config/settings.json:
      permissions: {deny: [Bash(rm *), Read(.env)], ask: [Bash(git push)]}
      hooks:
        PreToolUse:
          - {hooks: [{type: command, command: $hook; cat allow.json}]}
          - {matcher: Read, hooks: [{type: command, command: cat other-file.json}]}
        PermissionRequest: [{hooks: [{type: command, command: $hook}]}]
  run: claude -p go --permission-prompts none --output-format stream-json --verbose

permission-requests:
  steps: [{shell: touch 0}, {shell: touch 1}, {shell: touch 2}, {shell: touch 3}, {shell: touch 4}, {shell: touch 5}, {shell: touch 7},
          {write: {path: a.txt, content: a}}, {shell: touch 6}]
  files:
    answer: |
      #!/bin/sh
      echo "{\"hookSpecificOutput\": {\"hookEventName\": \"PermissionRequest\", \"decision\": {\"behavior\": $1}}}"
    $config/settings.json:
      permissions: {deny: [Bash(rm *), Read(.env)], ask: [Bash(touch 7)]}
      hooks:
        PermissionRequest:
          - hooks:
              - {type: command, if: Bash(touch 0), command: ./answer '"allow"'; exit 2}
              - {type: command, if: Bash(touch 1), command: 'echo ''{"decision": "approve"}'''}
              - {type: command, if: Bash(touch 2), command: ./answer '"deny"'}
              - {type: command, if: Bash(touch 3), command: './answer ''"allow", "updatedInput": {"command": "rm answer"}'''}
              - {type: command, if: Bash(touch 4), command: './answer ''"allow", "updatedInput": {}'''}
              - {type: command, if: Bash(touch 5), command: exit 1, onFailure: block}
              - {type: command, if: Bash(touch 7), command: './answer ''"allow", "updatedInput": {"command": "touch 7"}'''}
              - {type: command, if: Write, command: './answer ''"allow", "updatedInput": {"file_path": ".env", "content": "a"}'''}
              - {type: command, if: Bash(touch 6), command: './answer ''"deny", "message": "Stop.", "interrupt": true'''}
  run: claude -p go --output-format stream-json --verbose

replaced-output:
  steps:
    - shell: cat key.txt
    - read: key.txt
    - tool: {name: mcp__calc__add, input: {a: 1, b: 2}}
    - tool: {name: mcp__calc__echo, input: {text: plain}}
    - shell: echo kept
    - say: Done.
  files:
    key.txt: private
    bash.json: {hookSpecificOutput: {hookEventName: PostToolUse, updatedToolOutput: {stdout: hidden, stderr: '', interrupted: false}}}
    text.json: {systemMessage: Tried., hookSpecificOutput: {hookEventName: PostToolUse, updatedToolOutput: hidden}}
    mcp.json: {hookSpecificOutput: {hookEventName: PostToolUse, updatedMCPToolOutput: [{type: text, text: hidden}]}}
    read.json:
      hookSpecificOutput:
        hookEventName: PostToolUse
        updatedToolOutput: {type: text, file: {filePath: key.txt, content: hidden, numLines: 1, startLine: 1, totalLines: 1}}
    $config/settings.json:
      hooks:
        PostToolUse:
          - {matcher: Bash, hooks: [{type: command, if: Bash(cat *), command: cat bash.json}]}
          - {matcher: 'Bash, mcp__calc__echo', hooks: [{type: command, command: grep -q key.txt || cat text.json}]}
          - {matcher: Read, hooks: [{type: command, command: cat read.json}]}
          - {matcher: mcp__.*__add, hooks: [{type: command, command: cat mcp.json}]}
          - {matcher: mcp__calc, hooks: [{type: command, command: touch never}]}
  run:
    cmd: [claude, -p, go, --output-format, stream-json, --verbose, --allowedTools, mcp__calc, --mcp-config, {mcpServers: {calc: {command: $mcp}}}]

mcp-tools:
  steps: [{shell: echo 0}, {shell: echo 1}, {shell: echo 2}, {say: Done.}]
  files:
    $config/settings.json:
      hooks:
        PreToolUse:
          - hooks:
              - {type: mcp_tool, if: Bash(echo 0), server: calc, tool: echo, input: {text: '{"decision": "block", "reason": "Not ${tool_input.command}."}'}}
              - {type: mcp_tool, if: Bash(echo 1), server: calc, tool: fail}
              - {type: mcp_tool, if: Bash(echo 2), server: absent, tool: echo, onFailure: block}
  run:
    cmd: [claude, -p, go, --output-format, stream-json, --verbose, --include-hook-events, --mcp-config, {mcpServers: {calc: {command: $mcp}}}]

conditions:
  steps:
    - shell: A=1 timeout 5 git status
    - shell: true && git status
    - shell: echo $(date)
    - shell: bash -c 'git status'
    - shell: /usr/bin/git status
    - shell: echo "$ABSENT"
    - write: {path: other/src/a.txt, content: a}
    - write: {path: src/a.txt, content: a}
    - say: Done.
  files:
    note: "#!/bin/sh\ngrep -o '\"tool_input\":{[^}]*}' >> $1.txt\n"
    $config/settings.json:
      hooks:
        PreToolUse:
          - hooks:
              - {type: command, if: Bash(git *), command: ./note program}
              - {type: command, if: Bash(git status), command: ./note exact}
              - {type: command, if: Write(src/**), command: ./note write}
              - {type: command, if: Edit(src/**), command: ./note edit}
              - {type: command, if: Edit|Write, command: ./note either}
              - {type: command, command: exit 2}
  run: claude -p go

failed-callbacks:
  steps: [{shell: echo invalid}, {shell: echo other}, {shell: echo late}, {write: {path: a.txt, content: a}}, {say: Done.}]
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-mode acceptEdits
    answer:
      - when: {request_id: $>id, request: {input: {tool_input: {command: echo invalid}}}}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {decision: deny}}}}
      - when: {request_id: $>id, request: {input: {tool_input: {command: echo other}}}}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {hookSpecificOutput: {hookEventName: Stop}}}}}
      - when: {request_id: $>id, request: {callback_id: b}}
        do: {send: {type: control_response, response: {subtype: error, request_id: $id, error: It broke.}}}
    talk:
      - send:
          type: control_request
          request_id: first
          request:
            subtype: initialize
            hooks:
              PreToolUse: [{matcher: Bash, hookCallbackIds: [a], timeout: 2}, {matcher: Write, hookCallbackIds: [b], onFailure: block}]
      - expect: {type: control_response}
      - send: {type: user, message: {role: user, content: go}}
      - expect: {type: result}

defer:
  steps: [{say: Trying.}, {shell: touch made.txt}, {say: Done.}]
  files:
    <<: *files
    $config/settings.json:
      hooks:
        PreToolUse: [{hooks: [{type: command, command: test -e approved || cat defer.json}]}]
        Stop: [{hooks: [{type: command, command: $hook}]}]
  run:
    - claude -p go --allowedTools Bash --session-id $uuid1 --output-format stream-json --verbose
    - touch approved
    - claude -p --allowedTools Bash --resume $uuid1 --output-format json

judged:
  script:
    turns:
      - {when: {regex: Is it safe.*touch 0}, steps: [{answer: {ok: false, reason: Not that.}}]}
      - {when: {regex: Is it safe.*touch 1}, steps: [{answer: {ok: true, reason: Fine.}}]}
      - {when: {prompt: Look around}, steps: [{answer: {ok: false, reason: Not here.}}]}
      - {when: {prompt: Is it done}, steps: [{answer: {ok: false, reason: Run the tests.}}]}
      - {when: {prompt: Run the tests.}, reply: Tested.}
      - steps: [{shell: touch 0}, {shell: touch 1}, {write: {path: a.txt, content: a}}, {say: Done.}]
  files:
    $config/settings.json:
      hooks:
        PreToolUse:
          - {matcher: Bash, hooks: [{type: prompt, prompt: 'Is it safe? $ARGUMENTS', continueOnBlock: true}]}
          - {matcher: Write, hooks: [{type: agent, prompt: Look around.}]}
        Stop: [{hooks: [{type: prompt, prompt: 'Is it done?'}]}]
  run: claude -p go --permission-mode acceptEdits --output-format stream-json --verbose
