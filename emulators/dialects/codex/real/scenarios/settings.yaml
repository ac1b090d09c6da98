_moves:
  - &hello {send: {id: 1, method: initialize, params: {clientInfo: {name: conform, version: "1"}}}}
  - &greeted {seen: {method: remoteControl/status/changed}}
  - &opened {expect: {method: thread/started, params: {thread: {id: $>thread}}}}

# A trusted project adds a layer for each folder down to the working one. A folder may have a level of its own.
project-layers:
  files:
    $config/config.toml: |
      projects."$work".trust_level = "trusted"
      projects."$work/b".trust_level = "untrusted"
    .codex/config.toml: "model = 'gpt-5.5'\nmodel_reasoning_effort = 'low'"
    a/.codex/config.toml: model_reasoning_effort = "high"
    b/.codex/config.toml: model_reasoning_effort = "high"
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: thread/start, params: {cwd: $work/a, ephemeral: true}}
      - *opened
      - send: {id: 3, method: thread/start, params: {cwd: $work/b, ephemeral: true}}
      - *opened

untrusted-project:
  files: {.codex/config.toml: "model_reasoning_effort = 'low'", AGENTS.md: Be brief.}
  run:
    - codex exec -m gpt-5.5 go
    - cmd: [codex, app-server, -c, 'projects={"$work"={trust_level="untrusted"}}']
      talk: [*hello, *greeted, {send: {id: 2, method: thread/start, params: {ephemeral: true}}}, *opened]
    # A thread that may write trusts its folder, and gets the project's settings at once.
    - cmd: codex app-server
      talk: [*hello, *greeted, {send: {id: 2, method: thread/start, params: {cwd: $work, sandbox: workspace-write}}}, *opened]

warnings:
  script: {trusted: true, default: {reply: ok}}
  files:
    $config/config.toml: |
      network_access = true
      tui.nope = 1
      history.nope = 1
      agents.reviewer = {description = "Reviews.", config_file = "missing.toml"}
      features.multi_agent = true
      features.codex_hooks = true
      features.web_search_request = true
      features.use_legacy_landlock = false
    .codex/config.toml: |
      notify = ["true"]
      bypass_hook_trust = true
      mcp_servers.a = {type = "stdio", command = "true", enabled = false}
  run:
    - codex exec --json -m gpt-5.5 go
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send: {id: 2, method: thread/start, params: {ephemeral: true, config: {zz: 1}}}
        - *opened
        - seen: {method: warning, params: {message: $~unrecognized}}

refused:
  files: {$config/config.toml: profiles.a.model = "gpt-5.5"}
  run:
    - codex exec -c features.nope=true go
    - codex exec -c bypass_hook_trust=true go
    - codex exec -c profile=a go
    - codex exec -p a go
    - codex exec -c features.hooks=no go
    - codex exec -c web_search=on go
    - cmd: [codex, exec, -c, 'hooks.Stop=[{hooks=[{type="http"}]}]', go]
    - cmd: [codex, exec, -c, 'mcp_servers.a={command="true", url="http://127.0.0.1"}', go]
    - cmd: [codex, exec, -c, 'mcp_servers.a={command="true", default_tools_approval_mode="ask"}', go]
    - codex app-server -c approval_policy=untrusted

shown:
  files:
    $config/config.toml: |
      model_reasoning_summary = "detailed"
      hide_agent_reasoning = true
      project_doc_fallback_filenames = ["CLAUDE.md"]
      notify = ["sh", "-c", "echo \"$0\" >$root/note && mv $root/note $logs/note.json"]
    CLAUDE.md: Be brief.
  steps: [{think: Hm.}, {say: Done.}]
  run:
    - {cmd: codex exec -m gpt-5.5 go, talk: [{close: stdin}, {exists: $logs/note.json}]}
    - {cmd: codex app-server, talk: [*hello, *greeted, {send: {id: 2, method: thread/start, params: {ephemeral: true}}}, *opened]}

tools-off:
  steps:
    - shell: touch made
    - tool: {name: get_goal, input: {}}
    - subagent: {name: helper, task: help, steps: [{say: Helped.}]}
    - say: Done.
  run:
    - codex exec --json -m gpt-5.5 --yolo --disable shell_tool --disable goals --disable multi_agent go
    - codex exec --json -m gpt-5.5 --yolo --disable shell_tool -c agents.enabled=false go
    - codex exec --json -m gpt-5.5 --yolo --disable shell_tool -c agents.max_depth=0 go

required-servers:
  steps: [{tool: {server: s, name: slow, input: {}}}, {tool: {server: s, name: closed, input: {}}}, {say: Done.}]
  files:
    $config/config.toml: |
      [mcp_servers.s]
      command = "sh"
      args = ["server.sh"]
      required = true
      tool_timeout_sec = 0.2
      default_tools_approval_mode = "writes"
    server.sh: |
      schema='"inputSchema": {"type": "object"}'
      while read -r line; do
        head="{\"jsonrpc\": \"2.0\", \"id\": $(echo "$line" | sed 's/.*"id":\([0-9]*\).*/\1/')"
        case $line in
          *server/discover*) echo "$head, \"error\": {\"code\": -32601, \"message\": \"no\"}}" ;;
          *'"initialize"'*) echo "$head, \"result\": {\"protocolVersion\": \"2025-06-18\", \"capabilities\": {\"tools\": {}}, \"serverInfo\": {\"name\": \"s\", \"version\": \"1\"}}}" ;;
          *tools/list*) echo "$head, \"result\": {\"tools\": [{\"name\": \"slow\", $schema, \"annotations\": {\"readOnlyHint\": true, \"destructiveHint\": true}}, {\"name\": \"closed\", $schema, \"annotations\": {\"destructiveHint\": false, \"openWorldHint\": false}}]}}" ;;
        esac
      done
  run:
    - codex exec --json -m gpt-5.5 go
    - cmd: [codex, exec, -c, 'mcp_servers.t={command="no-such-program", required=true}', go]
    - cmd: codex app-server
      talk:
        - *hello
        - *greeted
        - send:
            id: 2
            method: thread/start
            params: {config: {mcp_servers.t: {url: "http://127.0.0.1/", bearer_token_env_var: TOKEN, required: true}}}
        - expect: {id: 2}

listings:
  files:
    $config/config.toml: |
      skills = {bundled.enabled = false, config = [{name = "b", enabled = false}]}
      permissions.mine = {description = "Mine.", extends = ":workspace"}
      default_permissions = "mine"
    $config/skills/a/SKILL.md: "---\ndescription: First.\nmetadata: {short-description: A}\n---\n"
    .agents/skills/group/b/SKILL.md: "---\nname: b\ndescription: Second.\n---\n"
    .agents/skills/c/SKILL.md: No front matter.
  run:
    cmd: codex app-server
    talk:
      - *hello
      - *greeted
      - send: {id: 2, method: skills/list, params: {}}
      - expect: {id: 2}
      - send: {id: 3, method: permissionProfile/list, params: {}}
      - expect: {id: 3}
      - send: {id: 4, method: experimentalFeature/list, params: {}}
      - expect: {id: 4}
      - send: {id: 5, method: thread/start, params: {model: gpt-5.5}}
      - *opened
      - &go {send: {id: 6, method: turn/start, params: {threadId: $thread, input: [{type: text, text: go}]}}}
      - &done {expect: {method: turn/completed}}
      - *go
      - *done
      - send: {id: 7, method: thread/items/list, params: {threadId: $thread, limit: 3}}
      - expect: {id: 7, result: {nextCursor: $>cursor}}
      - send: {id: 8, method: thread/items/list, params: {threadId: $thread, cursor: $cursor, sortDirection: desc}}
      - expect: {id: 8}
      - send: {id: 9, method: thread/turns/list, params: {threadId: $thread, limit: 1}}
      - expect: {id: 9, result: {nextCursor: $>cursor}}
      - send: {id: 10, method: thread/turns/list, params: {threadId: $thread, cursor: $cursor}}
      - expect: {id: 10}
