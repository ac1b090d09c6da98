_logged: &logged [{hooks: [{type: command, command: $hook}]}]
_listen: &listen claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio
_go: &go {send: {type: user, message: {role: user, content: go}}}
_result: &result {expect: {type: result}}
_response: &response {expect: {type: control_response}}
_allow: &allow
  when: {type: control_request, request_id: $>id}
  do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}}

steering-and-goals:
  files: {$config/settings.json: {hooks: {UserPromptSubmit: *logged, Stop: *logged, SessionEnd: *logged}}}
  script: {turns: [{steps: [{write: {path: a.txt, content: a}}]}], default: {reply: ok}}
  run:
    cmd: *listen
    talk:
      - *go
      - expect: {type: control_request, request_id: $>id}
      - send: {type: user, uuid: $uuid2, message: {role: user, content: instead}}
      - expect: {state: queued}
      - send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}
      - *result
      - send: {type: user, message: {role: user, content: /goal green}}
      - *result
      - signal: SIGTERM

interrupt-with-queue:
  script: {default: {steps: [{say: Thinking.}, {sleep: 120}], usage: {input: 100}}}
  run:
    cmd: *listen
    talk:
      - send: {type: user, uuid: $uuid1, message: {role: user, content: one}}
      - expect: {type: assistant}
      - send: {type: user, uuid: $uuid2, message: {role: user, content: two}}
      - expect: {state: queued}
      - send: {type: control_request, request_id: a, request: {subtype: interrupt}}
      - expect: {type: assistant}
      - send: {type: user, uuid: $uuid3, message: {role: user, content: three}}
      - expect: {state: queued}
      - send: {type: control_request, request_id: b, request: {subtype: interrupt, cancel_queued: true}}
      - expect: {state: cancelled, command_uuid: $uuid2}
      - *go
      - expect: {type: assistant}
      - send: {type: control_request, request_id: c, request: {subtype: end_session}}
      - *response

several-hooks:
  files:
    $config/settings.json:
      hooks:
        PreToolUse: [{hooks: [{type: command, command: sleep 30, timeout: 1}]}]
        PostToolUse: [{hooks: [{type: command, command: 'echo ''{"decision": "block", "reason": "Look."}'''}]}]
        Stop: [{hooks: [{type: command, command: echo Broken. >&2; exit 1}]}]
  steps: [{shell: echo hi}, {say: Done.}]
  run: claude -p go --output-format stream-json --verbose --include-hook-events

hook-outruns-host:
  files:
    grant.json: {hookSpecificOutput: {hookEventName: PermissionRequest, decision: {behavior: allow}}}
    $config/settings.json: {hooks: {PermissionRequest: [{hooks: [{type: command, command: cat grant.json}]}]}}
  steps: [{write: {path: a.txt, content: a}}, {say: Done.}]
  run: {cmd: *listen, talk: [*go, *result]}

leaving-plan-mode:
  steps: [{tool: {name: EnterPlanMode}}, {write: {path: a.txt, content: a}}, {tool: {name: ExitPlanMode}}, {ask: {question: 'Why?'}}, {say: Done.}]
  run: {cmd: *listen, answer: [*allow], talk: [*go, *result]}

definitions:
  files:
    .claude/agents/critic.md: "---\nname: critic\ndescription: Objects.\ntools: Read\nmodel: haiku\n---\nObject.\n"
    $config/settings.json:
      hooks: {SubagentStop: [{hooks: [{type: command, command: $hook --exit 2 --stderr More. --match '"stop_hook_active":false'}]}]}
  script:
    default:
      steps:
        - subagent: {name: scout, task: Look., steps: [{say: Seen.}]}
        - subagent: {name: mute, task: Say nothing.}
        - tool: {name: Agent, input: {description: nobody, prompt: Go., subagent_type: nobody}}
        - say: Done.
      usage: {input: 100, output: 10}
  run: claude -p go --output-format stream-json --verbose

blocked-steering:
  files: {$config/settings.json: {hooks: {UserPromptSubmit: [{hooks: [{type: command, command: $hook --exit 2 --stderr No. --match instead}]}]}}}
  steps: [{write: {path: a.txt, content: a}}, {say: Unsteered.}]
  run:
    cmd: *listen
    talk:
      - *go
      - expect: {type: control_request, request_id: $>id}
      - send: {type: user, uuid: $uuid2, message: {role: user, content: instead}}
      - expect: {state: queued}
      - send: {type: control_response, response: {subtype: success, request_id: $id, response: {behavior: allow}}}
      - *result

resumed-settings:
  files: {$config/settings.json: {hooks: {SessionStart: *logged}}}
  run:
    - claude -p one --session-id $uuid1 --model sonnet --permission-mode plan --effort low
    - claude -p two --resume $uuid1 --output-format stream-json --verbose
    - claude -p two --resume $uuid1 --fork-session --output-format stream-json --verbose

compaction:
  run:
    cmd: *listen
    talk: [*go, *result, *go, *result, {send: {type: user, message: {role: user, content: /compact}}}, *result, *go, *result]

changing-servers:
  run:
    cmd: [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --mcp-config, {mcpServers: {calc: {command: $mcp}}}]
    talk:
      - *go
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: mcp_toggle, serverName: calc, enabled: false}}
      - *response
      - send: {type: control_request, request_id: b, request: {subtype: mcp_status}}
      - *response
      - send: {type: control_request, request_id: c, request: {subtype: mcp_set_servers, servers: {other: {type: http, url: $mcp_url}}}}
      - *response
      - send: {type: control_request, request_id: d, request: {subtype: rename_session, title: Named}}
      - *response
      - *go
      - *result

reduced:
  steps: [{write: {path: a.txt, content: a}}, {say: "  padded \n\n"}]
  run:
    - claude -p go --permission-prompts none --output-format stream-json --verbose
    - claude -p go

feedback-limits:
  script: {default: {reply: {good: true}}}
  files: {$config/settings.json: {hooks: {Stop: [{hooks: [{type: command, command: test -e once || ! touch once || ! echo More. >&2 || exit 2}]}]}}}
  run:
    - cmd: [claude, -p, go, --output-format, stream-json, --verbose, --json-schema, {type: object}]
    - cmd: [claude, -p, go, --output-format, stream-json, --verbose, --max-turns, '1', --settings, {hooks: {Stop: [{hooks: [{type: command, command: echo No. >&2; exit 2}]}]}}]

plain-interrupt:
  steps: [{shell: touch $root/started; sleep 120}]
  run: {cmd: claude -p go --allowedTools Bash, talk: [{close: stdin}, {exists: $root/started}, {signal: SIGINT}]}

other-rows:
  script:
    default:
      steps: [{write: {path: a.txt, content: a}}, {shell: make}, {subagent: {name: scout, task: Look., steps: [{shell: echo hi}, {say: Seen.}]}}, {fail: auth}]
      usage: {input: 100, output: 10}
  run: claude -p go --allowedTools Write --model claude-sonnet-4-6
  compare: [$config/projects/*/*.jsonl, $config/projects/*/*/subagents/*.jsonl]
