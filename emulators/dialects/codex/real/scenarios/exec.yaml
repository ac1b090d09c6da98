json:
  script:
    default:
      steps:
        - think: Hm.
        - say: Looking.
        - shell: echo "it's" >&2
        - shell: exit 3
        - write: {path: a.txt, content: "one\ntwo"}
        - edit: {path: a.txt, old: tw, new: zw}
        - edit: {path: missing.txt, old: a, new: b}
        - read: a.txt
        - tool: {name: nope, input: {}}
        - ask: {question: Which?, options: [a, b]}
        - say: Done.
      usage: {input: 1200, output: 30, cache_read: 100, cache_write: 7}
  run: codex exec --json -m gpt-5.5 --dangerously-bypass-approvals-and-sandbox -o last.txt hello

plain:
  steps: [{think: Hm.}, {say: Looking.}, {shell: echo hi}, {shell: exit 3}, {write: {path: a.txt, content: one}}, {say: Done.}]
  run: codex exec -m gpt-5.5 -c model_reasoning_effort=high --dangerously-bypass-approvals-and-sandbox hello

settings:
  files: {$config/mine.config.toml: 'model = "gpt-5.5"', more/a.txt: one}
  run:
    - codex exec -p mine -s workspace-write --add-dir more -c sandbox_workspace_write.network_access=true hello
    - codex -m gpt-5.5 exec --json --enable use_legacy_landlock hello
    - codex exec --json -c model_provider=absent hello

stdin:
  script: {default: {steps: [{say: {template: "[{prompt}]"}}]}}
  run:
    - {cmd: codex exec --json, stdin: " from stdin \n", capture: {thread_id: $>thread}}
    - {cmd: codex exec --json -, stdin: dash}
    - {cmd: codex exec --json both, stdin: "more\n"}
    - {cmd: codex exec --json resume $thread given, stdin: unread}
    - {cmd: codex exec --json resume $thread, stdin: read}
    - codex exec --json

schema:
  files:
    schema.json: {type: object, properties: {good: {type: boolean}}, required: [good], additionalProperties: false}
    open.json: {type: object, properties: {good: {type: boolean}}, required: [good]}
    bad.json: "{"
  script: {turns: [{when: {schema: true}, reply: {good: true}}]}
  run:
    - codex exec --json --output-schema open.json judge
    - codex exec --json --output-schema schema.json -o answer.json judge
    - codex exec --json --output-schema missing.json judge
    - codex exec --json --output-schema bad.json judge

sessions:
  script:
    turns:
      - {when: {turn: 1}, reply: first, times: always}
      - {when: {turn: 2}, reply: second, times: always}
      - {when: {turn: 3}, reply: third, times: always}
  run:
    - {cmd: codex exec --json -m gpt-5.5 one, capture: {thread_id: $>thread}}
    - {cmd: codex exec --json -m gpt-5.5 fork $thread two, capture: {thread_id: $>fork}}
    - codex exec --json -m gpt-5.5 resume $fork three
    - codex exec --json resume $thread two
    - codex exec --json resume --last three
    - codex exec --json resume nameless one
    - codex exec --json resume $uuid1 one
    - codex exec --json fork nameless one
    - {cmd: codex exec --json --ephemeral -m unheard-of one, capture: {thread_id: $>gone}}
    - codex exec --json resume $gone two

outside-git:
  git: false
  run:
    - codex exec --json hello
    - codex exec --json --skip-git-repo-check hello
    - codex exec --json --yolo hello

failures:
  script:
    turns:
      - {when: {prompt: auth}, steps: [{fail: auth}], times: always}
      - {when: {prompt: late}, steps: [{say: Well}, {fail: context_length}]}
  run:
    - codex exec --json -m gpt-5.5 -o none.txt auth
    - codex exec -m gpt-5.5 --yolo auth
    - codex exec --json -m gpt-5.5 late
    - codex exec --json -m gpt-5.5 unscripted

retry:
  steps: [{retry: server}, {retry: auth}, {say: Done.}]
  run: codex exec --json -m gpt-5.5 hello

rejects-requests:
  files: {keep.txt: kept}
  steps:
    - write: {path: a.txt, content: one}
    - shell: rm -f keep.txt
    - tool: {server: calc, name: add, input: {a: 1, b: 2}}
    - say: Done.
  run: codex exec --json -m gpt-5.5 -c mcp_servers.calc.command="$mcp" hello

helpers:
  steps:
    - tool: {server: calc, name: add, input: {a: 1, b: 2}}
    - tool: {server: calc, name: fail, input: {}}
    - subagent: {name: worker, task: Count., steps: [{sleep: 0.5}, {say: Three.}]}
    - say: Done.
  run: codex exec --json -m gpt-5.5 --yolo -c mcp_servers.calc.command="$mcp" hello

signals:
  steps: [{shell: sleep 60}]
  run:
    - cmd: codex exec --json -m gpt-5.5 --yolo hello
      talk: [{close: stdin}, {expect: {type: item.started}}, {signal: SIGINT}]
    - cmd: codex exec --json -m gpt-5.5 --yolo hello
      talk: [{close: stdin}, {expect: {type: item.started}}, {signal: SIGTERM}]

hooks:
  files:
    $config/hooks.json:
      hooks:
        UserPromptSubmit: [{hooks: [{type: command, command: $hook --exit 2 --stderr no --match secret}]}]
        Stop: [{hooks: [{type: command, command: '$hook --exit 2 --stderr more --unless "again"'}]}]
        SessionEnd: [{hooks: [{type: command, command: $hook}]}]
  script: {turns: [{when: {prompt: more}, reply: again}], default: {reply: first}}
  run:
    - codex exec --json -m gpt-5.5 secret
    - codex exec --json -m gpt-5.5 --dangerously-bypass-hook-trust secret
    - codex exec --json -m gpt-5.5 --dangerously-bypass-hook-trust hello

plain-mcp:
  steps: [{tool: {server: calc, name: add, input: {a: 1, b: 2}}}, {tool: {server: calc, name: fail, input: {}}}]
  run: codex exec -m gpt-5.5 --yolo -c mcp_servers.calc.command="$mcp" hello

session-hooks:
  files:
    $config/hooks.json:
      hooks:
        SessionStart: [{hooks: [{type: command, command: $hook}]}]
        UserPromptSubmit: [{hooks: [{type: command, command: "$hook --stdout '{\"continue\": false}' --match halt"}]}]
  run:
    - {cmd: codex exec --json -m gpt-5.5 --dangerously-bypass-hook-trust one, capture: {thread_id: $>thread}}
    - codex exec --json -m gpt-5.5 --dangerously-bypass-hook-trust resume $thread halt
    - codex exec --json -m gpt-5.5 --dangerously-bypass-hook-trust fork $thread two
