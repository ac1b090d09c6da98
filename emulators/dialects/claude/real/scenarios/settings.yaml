_touches: &touches
  - shell: touch user
  - shell: touch project
  - shell: touch local
  - say: Done.
_grants: &grants
  $config/settings.json: {permissions: {allow: [Bash(touch user *)], defaultMode: dontAsk}}
  .claude/settings.json:
    permissions: {allow: [Bash(touch project *)], additionalDirectories: [$logs], defaultMode: bypassPermissions}
  .claude/settings.local.json: {permissions: {allow: [Bash(touch local *)]}}

untrusted:
  steps: *touches
  files: *grants
  run: claude -p go --output-format stream-json --verbose

trusted:
  script: {trusted: true, default: {steps: *touches}}
  files: *grants
  run: claude -p go --output-format stream-json --verbose

tracked-local-settings:
  steps: [{shell: touch local}, {say: Done.}]
  files: {.claude/settings.local.json: {permissions: {allow: [Bash(touch local *)]}}, sub/keep: ''}
  run:
    - {cmd: claude -p go, cwd: sub}
    - git add -f .claude
    - claude -p go

invalid:
  steps: *touches
  files:
    $config/settings.json: {teammateMode: split, effortLevel: 3, permissions: {deny: [Bash(touch user *), 3]}}
    .claude/settings.json: {cleanupPeriodDays: thirty, permissions: {deny: [Bash(touch project *)]}}
    .claude/settings.local.json: '{"permissions": {"deny": ["Bash(touch local *)"]},}'
  run:
    - {cmd: claude -p go --permission-mode acceptEdits, stderr: 4}
    - claude -p go --permission-mode acceptEdits --output-format json

managed:
  steps: *touches
  files: *grants
  run:
    cmd:
      [claude, -p, go, --output-format, stream-json, --verbose, --allowedTools, Bash, --managed-settings,
       {allowManagedPermissionRulesOnly: true, model: haiku, permissions: {allow: [Bash(touch local *)]}}]

variables:
  steps: [{shell: 'printenv TEXT NUMBER SWITCH HOME > seen'}, {say: Done.}]
  env: {TEXT: outer, CLAUDE_CODE_DISABLE_CRON: '1', CLAUDE_CODE_DISABLE_WEB_FETCH: '1', CLAUDE_CODE_ENABLE_TODO_TOOLS: '1'}
  files:
    $config/settings.json:
      env: {TEXT: user, NUMBER: 1, ENABLE_TOOL_SEARCH: 'false', CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS: '1'}
    .claude/settings.json:
      env: {TEXT: project, SWITCH: true, HOME: $logs, ANTHROPIC_DEFAULT_SONNET_MODEL: claude-sonnet-4-6,
            CLAUDE_CODE_EFFORT_LEVEL: low}
      hooks: {Stop: [{hooks: [{type: command, command: $hook --env TEXT}]}]}
      disableWorkflows: true
      autoMemoryEnabled: false
      outputStyle: Explanatory
      effortLevel: high
  run: claude -p go --output-format stream-json --verbose --model sonnet --allowedTools Bash

agent:
  steps: [{write: {path: a.txt, content: a}}, {tool: {name: Grep, input: {pattern: absent-word}}}, {say: Done.}]
  files:
    .claude/settings.json: {agent: reader}
    .claude/agents/team/reader.md: "---\nname: reader\ndescription: Reads.\ntools: Read, Grep\nmodel: haiku\n---\nRead.\n"
    $config/agents/writer.md:
      "---\nname: writer\ndescription: Writes.\ndisallowedTools: Bash(rm *)\npermissionMode: acceptEdits\n---\nWrite.\n"
  run:
    - claude -p go --output-format stream-json --verbose
    - claude -p go --output-format stream-json --verbose --agent writer
    - [claude, -p, go, --agents, {a: {prompt: Help., tools: Write}}]

servers:
  files:
    .mcp.json:
      mcpServers:
        kept: {command: $mcp}
        rejected: {command: touch, args: [rejected]}
        denied: {command: touch, args: [denied]}
        invalid: {command: touch, args: invalid}
    sub/.claude/settings.json:
      disabledMcpjsonServers: [rejected]
      deniedMcpServers: [{serverCommand: [touch, denied]}]
      allowedMcpServers: [{serverName: kept}, {serverName: rejected}, {serverName: denied}, {serverName: invalid}]
  run:
    cwd: sub
    cmd:
      [claude, -p, go, --output-format, stream-json, --verbose, --mcp-config,
       {mcpServers: {unlisted: {command: touch, args: [unlisted]}, empty: {}}}]

launch-options:
  steps: [{shell: echo a}, {shell: echo b}, {shell: echo c}, {tool: {server: calc, name: echo, input: {text: hi}}}, {say: Done.}]
  run:
    cmd:
      [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --await-initialize, --agent, own,
       --initialize-fields, 'settings,disallowedTools,additionalDirectories', --managed-settings-in-initialize]
    talk:
      - send:
          type: control_request
          request_id: a
          request:
            subtype: initialize
            title: A title
            agents: {own: {description: Own., prompt: Help., tools: [Bash, mcp__calc__echo], model: haiku}}
            settings: {disableAutoMode: disable, permissions: {deny: [Bash(echo a *)], allow: [mcp__calc]}}
            disallowedTools: [Bash(echo b *)]
            managedSettings: {permissions: {deny: [Bash(echo c *)], disableBypassPermissionsMode: disable}}
            additionalDirectories: [$logs]
            mcpServers: {calc: {command: $mcp}}
      - expect: {type: control_response}
      - send: {type: control_request, request_id: b, request: {subtype: set_permission_mode, mode: auto}}
      - expect: {type: control_response}
      - send: {type: control_request, request_id: c, request: {subtype: set_permission_mode, mode: bypassPermissions}}
      - expect: {type: control_response}
      - send: {type: user, message: {role: user, content: go}}
      - expect: {type: result}

tool-variables:
  steps:
    - tool: {name: Bash, input: {command: cd sub, timeout: 900000}}
    - tool: {name: Bash, input: {command: pwd, timeout: 900000}}
    - shell: tail -f sub/keep
    - subagent: {name: helper, task: Look., steps: [{tool: {name: Grep, input: {pattern: absent-word}}}, {say: Seen.}]}
    - say: Done.
  env:
    BASH_DEFAULT_TIMEOUT_MS: '200'
    BASH_MAX_TIMEOUT_MS: '60000'
    CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1'
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1'
    CLAUDE_CODE_SUBAGENT_MODEL: haiku
  files:
    sub/keep: ''
    .claude/agents/own.md: "---\nname: general-purpose\ndescription: Reads.\ntools: Read, Grep\n---\nRead.\n"
  run: claude -p go --output-format stream-json --verbose --allowedTools Bash

applied:
  steps: [{shell: echo a}, {shell: echo b}, {shell: echo c}, {say: Done.}]
  files: {.claude/agents/own.md: "---\nname: own\ndescription: Own.\ntools: Bash, Skill\nmodel: haiku\n---\nHelp.\n"}
  run:
    cmd:
      [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --disable-slash-commands,
       --add-dir, .claude, --settings, {permissions: {deny: [Bash(echo c *)]}}]
    talk:
      - send:
          type: control_request
          request_id: a
          request:
            subtype: apply_flag_settings
            settings:
              permissions: {deny: [Bash(echo a *)]}
              hooks: {PreToolUse: [{hooks: [{type: command, command: exit 2}]}]}
      - expect: {type: control_response}
      - send:
          type: control_request
          request_id: b
          request: {subtype: apply_flag_settings, settings: {permissions: {deny: [Bash(echo b *)]}, hooks: null, agent: own}}
      - expect: {type: control_response}
      - send: {type: control_request, request_id: c, request: {subtype: apply_flag_settings, settings: {permissions: null, verbose: 3}}}
      - expect: {type: control_response}
      - send: {type: control_request, request_id: d, request: {subtype: get_binary_version}}
      - expect: {type: control_response}
      - send: {type: user, message: {role: user, content: go}}
      - expect: {type: result}

working-folders-only:
  steps:
    - read: $root/other/secret
    - read: link/secret
    - write: {path: $root/other/new, content: a}
    - write: {path: .claude/settings.local.json, content: '{}'}
    - write: {path: $logs/added, content: a}
    - say: Done.
  files:
    $root/other/secret: a
    .claude/settings.json:
      verbose: true
      permissions: {blockReadsOutsideWorkingDirectories: true, blockWritesOutsideWorkingDirectories: true}
  run:
    - ln -s ../other link
    - claude -p go --output-format stream-json --allowedTools Read,Write --add-dir $logs

switches:
  steps: [{write: {path: a.txt, content: a}}, {say: Done.}]
  env: {CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS: '1', CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1'}
  files:
    .mcp.json: {mcpServers: {own: {command: touch, args: [own]}, idle: {command: touch, args: [idle]}}}
    $config/settings.json:
      viewMode: verbose
      enableWorkflows: false
      allowedMcpServers: [{serverName: own}]
      permissions: {denyInsteadOfPrompting: true}
    $config/.claude.json: {projects: {$work: {disabledMcpServers: [idle]}}}
  run:
    - [claude, -p, go, --output-format, stream-json, --permission-prompt-tool, stdio, --managed-settings,
       {allowManagedMcpServersOnly: true, allowedMcpServers: [{serverName: idle}]}]
    - {cmd: claude -p go --output-format stream-json, env: {CLAUDE_CODE_SIMPLE: '1'}}

command-text:
  script: {turns: [{when: {prompt: [/fix, Repair issue 7]}, reply: Expanded.}], default: {reply: Not expanded.}}
  files: {.claude/commands/fix.md: Repair issue $ARGUMENTS}
  run: [[claude, -p, /fix 7]]
