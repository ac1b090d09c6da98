_moves:
  - &hello {send: {id: 1, method: initialize, params: {clientInfo: {name: conform, version: "1"}}}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}
  - &done {expect: {method: turn/completed, params: {threadId: $thread}}}
  - &rollouts $config/sessions/**/*.jsonl
  - &pixel iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==

images:
  files:
    a.txt: no image
    a.b64: *pixel
    $config/hooks.json: {hooks: {PostToolUse: [{matcher: view_image, hooks: [{type: command, command: $hook}]}]}}
  script:
    turns:
      - steps:
          - shell: base64 -d a.b64 > a.png
          - {tool: {name: view_image, input: {path: a.png}}, expect: ok}
          - {tool: {name: view_image, input: {path: no.png}}, expect: failed}
          - {tool: {name: view_image, input: {path: a.txt}}, expect: failed}
          - {tool: {name: view_image, input: {path: .git}}, expect: failed}
      - {when: {regex: '\Asee\ntwo\Z'}, reply: Seen.}
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send:
          id: 2
          method: thread/start
          params: {model: gpt-5.5, sandbox: danger-full-access, config: {bypass_hook_trust: true}}
      - *opened
      - send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}
      - *done
      - send: {id: 4, method: turn/start, params: {threadId: $thread, input: [{type: image, url: "$mcp_url"}]}}
      - expect: {id: 4}
      - send:
          id: 5
          method: turn/start
          params:
            threadId: $thread
            input:
              - {type: localImage, path: a.png}
              - {type: localImage, path: no.png}
              - {type: localImage, path: a.txt}
              - {type: image, url: "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="}
              - {type: text, text: see}
              - {type: text, text: two}
              - {type: mention, name: a, path: a.txt}
      - *done
  compare: *rollouts

# No entry answers unless its `when` holds, and each reply says which one did.
context:
  files:
    $config/AGENTS.override.md: " \n"
    $config/AGENTS.md: "home rule\n"
    $config/config.toml: "project_doc_fallback_filenames = [\"RULES.md\"]\n"
    AGENTS.override.md: "\uFEFFroot rule\r\n"
    AGENTS.md: hidden rule
    sub/RULES.md: sub rule
    prompt.md: own prompt
    .agents/skills/a/SKILL.md: "---\nname: deploy\ndescription: Deploys.\n---\ndeploy body\n"
    .agents/skills/b/SKILL.md: "---\nname: lint\ndescription: Lints.\n---\nlint body\n"
    .agents/skills/c/SKILL.md: "---\nname: manual\ndescription: By hand.\n---\nmanual body\n"
    .agents/skills/c/agents/openai.yaml: "policy:\n  allow_implicit_invocation: false\n"
    $config/hooks.json:
      hooks:
        UserPromptSubmit: [{hooks: [{type: command, command: $hook --match hooked --stdout "<note>hook text"}]}]
  script:
    turns:
      - {when: {context: hidden rule}, reply: Wrong., optional: true}
      - {when: {prompt: first, context: "home rule\n\n--- project-doc ---", not: {context: deploy body}}, reply: Home.}
      - {when: {prompt: second, context: sub rule}, steps: [{skill: lint}, {skill: manual, expect: failed}, {say: Sub.}]}
      - {when: {prompt: deploy, context: deploy body}, reply: Named.}
      - {when: {prompt: hooked, context: hook text}, reply: Hooked.}
      - {when: {prompt: third, context: lint body}, steps: [{compact: Short.}, {say: Read.}]}
      - {when: {prompt: fourth, context: root rule, not: {context: lint body}}, reply: Compacted.}
      - {when: {prompt: small, context: root, not: {context: root rule}}, reply: Cut.}
      - {when: {system: own prompt}, reply: Own.}
  run:
    - {cmd: codex exec --json --yolo first, cwd: sub}
    - {cmd: codex exec resume --last --json --yolo second, cwd: sub}
    - {cmd: [codex, exec, resume, --last, --json, --yolo, "use $deploy."], cwd: sub}
    - {cmd: codex exec resume --last --json --yolo --dangerously-bypass-hook-trust hooked, cwd: sub}
    - {cmd: codex exec resume --last --json --yolo third, cwd: sub}
    - {cmd: codex exec resume --last --json --yolo fourth, cwd: sub}
    - {cmd: codex exec --json -c project_doc_max_bytes=8 small, cwd: sub}
    - codex exec --json -c model_instructions_file=prompt.md go
    - codex exec --json -c model_instructions_file=absent.md go

roles:
  script:
    trusted: true
    default:
      steps:
        - {subagent: {name: Rex, type: nobody, task: Try., steps: []}, expect: failed}
        - subagent:
            name: Rex
            type: reviewer
            task: Review.
            steps: [{sleep: 1}, {shell: "true", expect: refused}, {write: {path: a.txt, content: one}}, {say: Fine.}]
        - subagent: {name: Tess, type: tester, task: Test., steps: [{sleep: 1}, {say: Green.}]}
        - {subagent: {name: Max, type: explorer, task: Look., steps: []}, expect: failed}
        - say: Done.
  files:
    $config/config.toml: |
      agents.max_threads = 2
      agents.tester = {description = "Tests.", config_file = "tester.toml", nickname_candidates = ["Tess"]}
      agents.silent = {}
    $config/tester.toml: "model_reasoning_effort = \"low\"\n"
    $config/hooks.json:
      hooks:
        SubagentStart: [{matcher: reviewer, hooks: [{type: command, command: $hook}]}]
        SubagentStop: [{matcher: tester, hooks: [{type: command, command: $hook}]}]
    .codex/agents/a.toml: |
      name = "reviewer"
      description = "Reviews."
      developer_instructions = "Be strict."
      nickname_candidates = ["Rex"]
      model = "gpt-5.6-luna"
      sandbox_mode = "read-only"
      features.shell_tool = false
    .codex/agents/b.toml: "name = \"reviewer\"\ndescription = \"Again.\"\ndeveloper_instructions = \"x\"\n"
    .codex/agents/c.toml: "description = \"x\"\n"
    .codex/agents/d.toml: "name = \"d\"\nfoo = 1\n"
    .codex/agents/e.toml: "name =\n"
    .codex/agents/f.toml: "developer_instructions = \"x\"\n"
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send:
          id: 2
          method: thread/start
          params: {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: never, config: {bypass_hook_trust: true}}
      - *opened
      - send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}
      - *done

# With plugins on, the real codex would fetch its catalogue. The scenario's own server is its proxy, and refuses that.
plugins:
  env: {HTTPS_PROXY: $mcp_url, https_proxy: $mcp_url, ALL_PROXY: $mcp_url}
  files:
    $config/config.toml: "features.plugins = true\nskills.bundled.enabled = false\n"
    .agents/plugins/marketplace.json:
      name: ours
      plugins: [{name: kit, source: {source: local, path: ./kit}}, {name: other, source: ./kit}]
    kit/.codex-plugin/plugin.json: {name: kit, version: 1.0.0}
    kit/skills/ship/SKILL.md: "---\nname: ship\ndescription: Ships.\n---\nship body\n"
    kit/hooks/hooks.json:
      hooks:
        PreToolUse: [{matcher: mcp__.*, hooks: [{type: command, command: $hook --env PLUGIN_DATA --env CLAUDE_PLUGIN_ROOT}]}]
    kit/.mcp.json: {mcpServers: {calc: {command: $mcp, required: true}}}
  script:
    turns:
      - when: {context: ship body}
        steps: [{skill: "kit:ship"}, {tool: {server: calc, name: add, input: {a: 1, b: 2}}}, {say: Shipped.}]
      - {when: {not: {context: ship body}}, reply: No plugin.}
  run:
    - codex plugin add kit@ours
    - codex plugin marketplace add ./kit
    - codex plugin marketplace add .
    - codex plugin marketplace add . --json
    - codex plugin add kit
    - codex plugin add other@ours
    - codex plugin add kit -m ours --json
    - codex plugin add kit@ours
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send: {id: 1, method: skills/list, params: {}}
        - expect: {id: 1}
        - send:
            id: 2
            method: thread/start
            params: {model: gpt-5.5, sandbox: danger-full-access, approvalPolicy: never, config: {bypass_hook_trust: true}}
        - *opened
        - send: {id: 3, method: turn/start, params: {threadId: $thread, input: [{type: text, text: "$kit:ship"}]}}
        - *done
        - send: {id: 4, method: mcpServerStatus/list, params: {detail: toolsAndAuthOnly}}
        - expect: {id: 4}
        - send: {id: 5, method: mcpServerStatus/list, params: {threadId: $thread, detail: toolsAndAuthOnly}}
        - expect: {id: 5}
    - codex plugin remove kit@ours --json
    - cmd: [codex, exec, --json, "$kit:ship"]
