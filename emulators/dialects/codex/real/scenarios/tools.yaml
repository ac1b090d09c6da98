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
  - &untrusted
    send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: workspace-write, approvalPolicy: untrusted}}
  - &reader {send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: read-only}}}
  - &asked {expect: {method: $~requestApproval|requestUserInput|elicitation|tool/call, id: $>request}}
  - &accept {send: {id: $request, result: {decision: accept}}}
  - &decline {send: {id: $request, result: {decision: decline}}}
  - &fail {send: {id: $request, error: {code: -32601, message: "no"}}}

commands:
  files: {src/a.txt: "one\ntwo\n"}
  steps:
    - shell: echo $USER 'a b' "é!" ^ >/dev/null; exit 3
    - read: src/a.txt
    - read: no such.txt
    - shell: cd src && head -n 1 a.txt | wc -l
    - shell: ls src && grep -rn two src/a.txt
    - shell: find . -name '*.txt'
    - shell: true && rm -rf src
    - tool: {name: exec_command, input: {cmd: pwd, workdir: src}}
    - tool: {name: exec_command, input: {}}
  run: {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *go, *done]}

patches:
  files: {a.txt: "1\n2\n3\n4\n5\n6\n7\n8\n9\n", b.txt: "old\n", c.txt: "gone\n", d.txt: "x\ny"}
  steps:
    - edit: {path: a.txt, old: "5", new: "five\nV"}
    - write: {path: b.txt, content: new}
    - write: {path: deep/er/empty.txt, content: ""}
    - edit: {path: a.txt, old: absent, new: x}
    - tool:
        name: apply_patch
        input:
          input: "*** Begin Patch\n*** Delete File: c.txt\n*** Update File: d.txt\n@@ x\n-y\n+z\n*** End Patch"
    - say: Done.
  run: {cmd: codex app-server, stderr: 0, talk: [*hello, *greeted, *open, *opened, *go, *done]}

untrusted:
  script:
    turns:
      - steps:
          - shell: echo a > f.txt
          - shell: ls -d .
          - write: {path: a.txt, content: one}
          - write: {path: b.txt, content: two}
          - shell: echo twice
          - shell: echo twice
          - shell: echo unanswered
          - write: {path: c.txt, content: three}
          - shell: rm -f f.txt && echo gone
          - say: Never.
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *untrusted
      - *opened
      - *go
      - *asked
      - *accept
      - *asked
      - *decline
      - *asked
      - *accept
      - *asked
      - *decline
      - *asked
      - send: {id: $request, result: {decision: acceptForSession}}
      - *asked
      - *fail
      - *asked
      - *fail
      - *asked
      - send: {id: $request, result: {decision: cancel}}
      - *done

on-request:
  files: {keep.txt: kept}
  steps:
    - read: keep.txt
    - shell: sleep 1; touch denied.txt 2>/dev/null
    - write: {path: a.txt, content: one}
    - tool:
        name: exec_command
        input: {cmd: touch b.txt, sandbox_permissions: require_escalated, justification: May I?}
    - shell: rm -f keep.txt 2>/dev/null
    - say: Done.
  run:
    cmd: codex app-server
    talk: [*hello, *greeted, *reader, *opened, *go, *asked, *accept, *asked, *accept, *asked, *accept, *done]

approved-in-sandbox:
  steps: [{shell: touch a.txt 2>/dev/null}, {say: Done.}]
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: read-only, approvalPolicy: untrusted}}
      - *opened
      - *go
      - *asked
      - *accept
      - *done

never:
  steps:
    - write: {path: a.txt, content: one}
    - write: {path: .git/note, content: one}
    - shell: sleep 1; touch b.txt 2>/dev/null
    - tool: {name: exec_command, input: {cmd: touch c.txt, sandbox_permissions: require_escalated}}
    - shell: ls
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: thread/start, params: {model: gpt-5.5, sandbox: read-only, approvalPolicy: never}}
      - *opened
      - *go
      - *done
      - send:
          id: 4
          method: turn/start
          params: {threadId: $thread, input: [{type: text, text: again}], sandboxPolicy: {type: workspaceWrite}}
      - *done

interrupted-approval:
  steps: [{shell: touch a.txt}]
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *untrusted
      - *opened
      - *go
      - expect: {method: item/commandExecution/requestApproval, params: {turnId: $>turn}}
      - send: {id: 4, method: turn/interrupt, params: {threadId: $thread, turnId: $turn}}
      - *done

questions:
  steps:
    - ask: {question: Anything?}
    - ask: {question: Which?, options: [left, right]}
      if_answer: {right: [{say: Right.}]}
    - say: Unanswered.
  run:
    - cmd: codex app-server --enable default_mode_request_user_input
      talk:
        - *hello
        - *greeted
        - *open
        - *opened
        - seen: {method: warning}
        - *go
        - *asked
        - &right {send: {id: $request, result: {answers: {q1: {answers: [right]}}}}}
        - *done
        - *again
        - *asked
        - *fail
        - *done
    - cmd: codex app-server
      talk:
        - *hello_all
        - *greeted
        - *open
        - *opened
        - *go
        - *done
        - send:
            id: 4
            method: turn/start
            params:
              threadId: $thread
              input: [{type: text, text: plan}]
              collaborationMode: {mode: plan, settings: {model: gpt-5.5}}
        - *asked
        - *right
        - *done

mcp:
  steps:
    - tool: {server: calc, name: add, input: {a: 1, b: 2}}
    - tool: {server: calc, name: fail, input: {}}
    - tool: {server: calc, name: nope, input: {}}
    - say: Done.
  files:
    $config/config.toml: |
      [mcp_servers.calc]
      command = "$mcp"
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - &ready {seen: {method: mcpServer/startupStatus/updated, params: {status: ready}}}
      - *go
      - *done

mcp-approvals:
  steps: [{tool: {server: calc, name: add, input: {a: 1, b: 2}}}, {tool: {server: calc, name: echo, input: {text: hi}}}]
  run:
    cmd: codex app-server -c mcp_servers.calc.url="$mcp_url"
    talk:
      - *hello
      - *greeted
      - *reader
      - *opened
      - *ready
      - *go
      - *asked
      - send: {id: $request, result: {action: accept, content: {}}}
      - *asked
      - *fail
      - *done

mcp-never:
  steps: [{tool: {server: calc, name: add, input: {a: 1, b: 2}}}]
  run:
    cmd: codex app-server -c mcp_servers.calc.command="$mcp" -c approval_policy=never
    talk: [*hello, *greeted, *reader, *opened, *ready, *go, *done]

client-tools:
  steps: [{tool: {name: lookup, input: {key: a}}}, {tool: {name: lookup, input: {key: b}}}, {say: Done.}]
  run:
    cmd: codex app-server
    talk:
      - *hello_all
      - *greeted
      - send:
          id: 2
          method: thread/start
          params:
            model: gpt-5.5
            dynamicTools: [{type: function, name: lookup, description: Looks up., inputSchema: {type: object}}]
      - *opened
      - *go
      - *asked
      - send: {id: $request, result: {success: true, contentItems: [{type: inputText, text: found}]}}
      - *asked
      - *fail
      - *done

subagents:
  steps: [{subagent: {name: worker, task: Count., steps: [{sleep: 1}, {shell: echo 3}, {say: Three.}]}}, {say: Done.}]
  run:
    - {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *go, *done]}
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send: {id: 2, method: thread/start, params: {model: gpt-6-sol, sandbox: danger-full-access}}
        - *opened
        - *go
        - *done

subagent-hooks:
  files:
    $config/hooks.json:
      hooks:
        SubagentStart: [{hooks: [{type: command, command: $hook}]}]
        SubagentStop: [{hooks: [{type: command, command: $hook}]}]
        PostToolUse: [{matcher: mcp__.*|apply_patch, hooks: [{type: command, command: $hook}]}]
  steps:
    - tool: {server: calc, name: add, input: {a: 1, b: 2}}
    - write: {path: a.txt, content: one}
    - subagent: {name: worker, task: Count., steps: [{sleep: 1}, {say: Three.}]}
  run: codex exec --json -m gpt-5.5 --yolo --dangerously-bypass-hook-trust -c mcp_servers.calc.command="$mcp" hello

newer-model:
  steps: [{shell: echo hi}, {write: {path: a.txt, content: one}}, {say: Done.}]
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: thread/start, params: {sandbox: danger-full-access}}
      - *opened
      - *go
      - *done

hooks:
  files:
    $config/hooks.json:
      hooks:
        SessionStart: [{hooks: [{type: command, command: $hook --stdout context}]}]
        UserPromptSubmit: [{hooks: [{type: command, command: $hook --exit 2 --stderr no --match again}]}]
        PreToolUse:
          - matcher: Bash
            hooks: [{type: command, command: $hook --exit 2 --stderr forbidden --match push, statusMessage: Checking}]
          - {matcher: Write, hooks: [{type: command, command: $hook --exit 1}]}
        PermissionRequest:
          - matcher: Bash
            hooks:
              - type: command
                command: >-
                  $hook --stdout '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}'
          - matcher: apply_patch
            hooks:
              - type: command
                command: >-
                  $hook --stdout '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}'
        PostToolUse: [{hooks: [{type: command, command: $hook}]}]
        Stop:
          - hooks:
              - type: command
                command: >-
                  $hook --stdout '{"decision": "block", "reason": "more", "systemMessage": "Held."}' --unless Finished
        SessionEnd: [{hooks: [{type: command, command: $hook}]}]
  script:
    turns:
      - steps: [{shell: git push}, {shell: echo hi}, {write: {path: a.txt, content: one}}, {say: Done.}]
      - {when: {prompt: more}, reply: Finished.}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send:
          id: 2
          method: thread/start
          params: {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: untrusted, config: {bypass_hook_trust: true}}
      - *opened
      - seen: {method: warning}
      - *go
      - *done
      - *again
      - *done

environment:
  steps: [{shell: 'echo $NO_COLOR $TERM $CODEX_CI $GIT_PAGER $CODEX_VERSION $CODEX_THREAD_ID $CODEX_SESSION_ID $MINE'}]
  run: codex exec --json -m gpt-5.5 --yolo -c shell_environment_policy.set.MINE=mine hello

stored-items:
  steps:
    - tool: {server: calc, name: add, input: {a: 1, b: 2}}
    - tool: {name: lookup, input: {key: a}}
    - say: Done.
  compare: $config/sessions/**/*.jsonl
  run:
    cmd: codex app-server -c mcp_servers.calc.command="$mcp"
    talk:
      - *hello_all
      - *greeted
      - send:
          id: 2
          method: thread/start
          params:
            model: gpt-5.5
            sandbox: danger-full-access
            approvalPolicy: never
            dynamicTools: [{type: function, name: lookup, description: Looks up., inputSchema: {type: object}}]
      - *opened
      - *ready
      - *go
      - *asked
      - send: {id: $request, result: {success: true, contentItems: [{type: inputText, text: found}]}}
      - *done
      - send: {id: 4, method: thread/turns/list, params: {threadId: $thread, itemsView: full}}
      - expect: {id: 4}

mcp-settings:
  steps:
    - tool: {server: calc, name: add, input: {a: 1, b: 2}}
    - tool: {server: calc, name: add, input: {a: 3, b: 4}}
    - tool: {server: calc, name: echo, input: {text: hi}}
  files:
    $config/config.toml: |
      [mcp_servers.calc]
      command = "$mcp"
      disabled_tools = ["echo"]
      [mcp_servers.gone]
      command = "$root/absent"
      [mcp_servers.off]
      command = "$mcp"
      enabled = false
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *reader
      - *opened
      - *ready
      - seen: {method: mcpServer/startupStatus/updated, params: {status: failed}}
      - *go
      - *asked
      - send: {id: $request, result: {action: accept, content: {}, _meta: {persist: session}}}
      - *done
