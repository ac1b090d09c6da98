_moves:
  - &hello {send: {id: 1, method: initialize, params: {clientInfo: {name: conform, version: "1"}}}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &full {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: never}
  - &open {send: {id: 2, method: thread/start, params: {<<: *full, config: {bypass_hook_trust: true}}}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}
  - &warned {seen: {method: warning}}
  - &go {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}}
  - &done {expect: {method: turn/completed, params: {threadId: $thread}}}
  - &list {send: {id: 5, method: hooks/list, params: {}}}
  - &listed {expect: {id: 5}}
  - &true {type: command, command: "true"}
  # The command or prompt `: NAME` chooses the reply.
  - &reply {type: command, command: sh replies.sh}
  - &replies |
    payload=$(cat)
    event=$(echo "$payload" | sed 's/.*"hook_event_name":"\([A-Za-z]*\).*/\1/')
    own() { echo "{\"hookSpecificOutput\": {\"hookEventName\": \"$event\", $1}$2}"; }
    deny='"permissionDecision": "deny", "permissionDecisionReason": "No."'
    case $(echo "$payload" | sed 's/.*":": \([a-z-]*\).*/\1/') in
      text) echo fine ;;
      bracket) echo '[guard] fine' ;;
      silent) exit 2 ;;
      status) echo No. >&2; exit 2 ;;
      crash) exit 1 ;;
      block) echo '{"decision": "block", "reason": " No. "}' ;;
      bare-block) echo '{"decision": "block"}' ;;
      approve) echo '{"decision": "approve"}' ;;
      reason) echo '{"reason": "No."}' ;;
      halt) echo '{"continue": false}' ;;
      deny) own "$deny, \"additionalContext\": \"Careful.\"" ', "systemMessage": "Noted."' ;;
      unnamed) echo "{\"hookSpecificOutput\": {$deny}}" ;;
      extra) own "$deny" ', "ok": false' ;;
      quiet) own "$deny" ', "suppressOutput": true' ;;
      bare-deny) own '"permissionDecision": "deny"' ;;
      ask) own '"permissionDecision": "ask"' ;;
      allow) own '"permissionDecision": "allow"' ;;
      rewrite) own '"permissionDecision": "allow", "updatedInput": {"command": "echo new"}' ;;
      bad-rewrite) own '"permissionDecision": "allow", "updatedInput": {"cmd": "echo new"}' ;;
      interrupt) own '"decision": {"behavior": "deny", "interrupt": true}' ;;
    esac

# Only `status`, `block` and `deny` block the call. `bad-rewrite` fails it.
before-a-call:
  files: {replies.sh: *replies, $config/hooks.json: {hooks: {PreToolUse: [{hooks: [*reply]}]}}}
  steps:
    [{shell: ": text"}, {shell: ": bracket"}, {shell: ": silent"}, {shell: ": status"}, {shell: ": block"},
     {shell: ": bare-block"}, {shell: ": approve"}, {shell: ": reason"}, {shell: ": halt"}, {shell: ": deny"},
     {shell: ": unnamed"}, {shell: ": extra"}, {shell: ": quiet"}, {shell: ": bare-deny"}, {shell: ": ask"},
     {shell: ": allow"}, {shell: ": rewrite"}, {shell: ": bad-rewrite"}, {say: Done.}]
  run: &turn {cmd: codex app-server, talk: [*hello, *greeted, *open, *opened, *warned, *go, *done]}

after-a-call:
  files: {replies.sh: *replies, $config/hooks.json: {hooks: {PostToolUse: [{hooks: [*reply]}]}}}
  steps: [{shell: ": status"}, {shell: ": block"}, {shell: ": reason"}, {shell: ": halt"}, {shell: ": deny"}, {say: Done.}]
  run: *turn

block-on-failure:
  files:
    replies.sh: *replies
    $config/hooks.json:
      hooks:
        PreToolUse:
          - {matcher: Bash, hooks: [{<<: *reply, onFailure: block}]}
          - {matcher: Write, hooks: [{type: command, command: sleep 9, timeout: 0, onFailure: block}]}
  steps: [{shell: ": text"}, {shell: ": crash"}, {shell: ": ask"}, {write: {path: a.txt, content: one}}, {say: Done.}]
  run: *turn

# The first hook ends only if the second runs meanwhile. The third runs in bash, and an `async` hook decides nothing.
together:
  files:
    $config/hooks.json:
      hooks:
        PreToolUse:
          - hooks:
              - {type: command, command: "until [ -e $root/second ]; do sleep 0.02; done", timeout: 20}
              - {type: command, command: "touch $root/second"}
              - {type: command, command: "[[ a == a ]]"}
              - {type: command, command: "echo No. >&2; exit 2", async: true}
  steps: [{shell: touch made}, {say: Done.}]
  run: codex exec -m gpt-5.5 --yolo --dangerously-bypass-hook-trust go

prompts:
  files: {replies.sh: *replies, $config/hooks.json: {hooks: {UserPromptSubmit: [{matcher: unused, hooks: [*reply]}]}}}
  run:
    cmd: codex app-server
    talk:
      [*hello, *greeted, *open, *opened, *warned,
       {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: ": bracket"}]}}}, *done,
       {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: ": block"}]}}}, *done,
       {send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: ": halt"}]}}}, *done]

compaction-and-interrupt:
  files:
    $config/hooks.json:
      hooks:
        PreCompact: [{matcher: manual, hooks: [{type: command, command: $hook}]}]
        PostCompact: [{hooks: [{type: command, command: "$hook --stdout '{\"continue\": false}'"}]}]
        SessionStart: [{matcher: compact, hooks: [{type: command, command: $hook}]}]
        Interrupt: [{hooks: [{type: command, command: "echo text", timeout: 3}]}]
  script: {turns: [{reply: First.}, {steps: [{say: Second.}, {wait: {file: $root/never}}]}]}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - *open
      - *opened
      - *warned
      - *go
      - *done
      - send: {id: 4, method: thread/compact/start, params: {threadId: $thread}}
      - *done
      - *go
      - expect: {method: item/agentMessage/delta, params: {turnId: $>turn}}
      - expect: {method: item/completed}
      - send: {id: 6, method: turn/interrupt, params: {threadId: $thread, turnId: $turn}}
      - *done

# Of four hooks only the first runs: the others are switched off, changed, and trusted by the project itself.
trust:
  script: {trusted: true, default: {reply: ok}}
  files:
    $config/hooks.json: {hooks: {Stop: [{hooks: [*true, *true, {type: command, command: "false"}, *true]}]}}
    $config/config.toml: |
      [hooks.state]
      "$config/hooks.json:stop:0:0".trusted_hash = "sha256:2ba34c7a02841fada06b868a093d041fd3d9de81883c789a321916b0aa118851"
      "$config/hooks.json:stop:0:1".trusted_hash = "sha256:2ba34c7a02841fada06b868a093d041fd3d9de81883c789a321916b0aa118851"
      "$config/hooks.json:stop:0:1".enabled = false
      "$config/hooks.json:stop:0:2".trusted_hash = "sha256:2ba34c7a02841fada06b868a093d041fd3d9de81883c789a321916b0aa118851"
    .codex/config.toml: |
      hooks.Stop = [{hooks = [{type = "command", command = "true", statusMessage = "é", onFailure = "block"}]}]
      hooks.state."$config/hooks.json:stop:0:3".trusted_hash = "sha256:2ba34c7a02841fada06b868a093d041fd3d9de81883c789a321916b0aa118851"
  run:
    cmd: codex app-server
    talk: [*hello, *greeted, *list, *listed, {send: {id: 2, method: thread/start, params: *full}}, *opened, *go, *done]

skipped:
  script: {trusted: true, default: {reply: ok}}
  files:
    $config/config.toml: hooks.Stop = [{hooks = [{type = "command", command = "true"}]}]
    $config/hooks.json:
      hooks:
        Notification: [3]
        PreToolUse:
          - {matcher: (, hooks: [*true]}
          - {matcher: ^(?!Read), hooks: [*true]}
          - hooks:
              - {type: command, command: ""}
              - {type: prompt, prompt: Is it safe?}
              - {<<: *true, async: true, onFailure: block}
              - {<<: *true, if: Bash(git *), additionalContextLimit: 5}
              - {type: mcp_tool, server: s, tool: t}
        SessionEnd: [{hooks: [{<<: *true, timeout: 9, async: true, additionalContextLimit: 1}]}]
    .codex/hooks.json: {$schema: a, hooks: {Stop: [{hooks: [*true]}]}}
  run: [{cmd: codex app-server, talk: [*hello, *greeted, *list, *listed]}, codex exec --json -m gpt-5.5 go]

linked-worktree:
  files:
    $config/config.toml: projects."$work".trust_level = "trusted"
    .codex/hooks.json: {hooks: {Stop: [{hooks: [*true]}]}}
  run:
    - git worktree add -q $root/linked
    - mkdir $root/linked/.codex
    - {cmd: codex app-server, cwd: $root/linked, talk: [*hello, *greeted, *list, *listed]}

# The default model calls its tools from JavaScript.
newer-model:
  files:
    $config/config.toml: mcp_servers.s = {command = "sh", args = ["-c", "exec $mcp"], required = true}
    $config/hooks.json:
      hooks:
        PreToolUse: [{hooks: [{type: command, command: $hook --exit 2 --stderr No. --match push}]}]
        PermissionRequest: [{hooks: [{type: command, command: $hook --exit 2 --stderr No. --match add}]}]
        PostToolUse: [{hooks: [{type: command, command: $hook}]}]
  steps:
    - shell: git push
    - shell: echo hi
    - write: {path: a.txt, content: one}
    - tool: {server: s, name: add, input: {a: 1, b: 2}}
    - tool: {server: s, name: echo, input: {text: hi}}
    - say: Done.
  run: codex exec --json -s danger-full-access --dangerously-bypass-hook-trust go
