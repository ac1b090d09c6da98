_listen: &listen claude --input-format stream-json --output-format stream-json --verbose
_result: &result {expect: {type: result}}
_response: &response {expect: {type: control_response}}

reports:
  script:
    default:
      steps: [{write: {path: a.txt, content: "a\n"}}, {say: Done.}]
      usage: {input: 1200, output: 30, cache_read: 2000000}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-mode acceptEdits
    talk:
      - send: {type: control_request, request_id: a, request: {subtype: get_session_cost}}
      - *response
      - send: {type: user, message: {role: user, content: go}}
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: get_session_cost}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: get_usage}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: generate_session_title, description: Write a parser for numerals, persist: true}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: generate_session_title}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: side_question}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: set_color, color: red}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: update_queued_message, message_uuid: $uuid1}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: prompt_draft_activity}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: get_spend_tags}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: claim_session}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: message_rated, messageUuid: $uuid1, sentiment: positive, surface: assistant_text, cleared: false}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: set_prompt_suggestions_paused, paused: true}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: get_sandbox_dialog}}
      - *response
      - send: {type: user, message: {role: user, content: /cost}}
      - *result
      - send: {type: user, message: {role: user, content: /usage}}
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: side_question, question: Why}}
      - *response

listings:
  files:
    $config/settings.json:
      model: sonnet
      permissions: {allow: [Read, Bash, 'Bash(npm:*)', 'WebFetch(domain:example.com)', Bash(a * b)], additionalDirectories: [$logs]}
      hooks: {DirectoryAdded: [{hooks: [{type: command, command: $hook, timeout: 50}]}]}
    .claude/settings.json:
      permissions: {deny: [Read(./secret)], ask: [Bash(git push *)]}
      hooks: {Notification: [{matcher: other, hooks: [{type: http, url: 'http://127.0.0.1:1/', statusMessage: Telling.}]}]}
    .claude/commands/my-first.md: Do it now.
    inner/a.txt: a
    plugin/.claude-plugin/plugin.json: {name: my-plugin}
    plugin/commands/hello.md: Hello.
    plugin/hooks/hooks.json: {hooks: {PreCompact: [{hooks: [{type: command, command: 'true'}]}]}}
  run:
    cmd: [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --allowedTools, Bash(ls), --add-dir, $home,
          --settings, {env: {A: 1}, permissions: {deny: [Write]}, hooks: {Setup: [{hooks: [{type: command, command: 'true', async: true}]}]}}]
    talk:
      - send: {type: control_request, request_id: a, request: {subtype: initialize}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: get_settings}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: get_skills_dialog}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: update_settings, source: localSettings, settings: {outputStyle: Learning}}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: update_settings, source: localSettings, settings: {model: haiku}}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: update_settings, source: localSettings, settings: {outputStyle: 1}}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: update_settings, source: userSettings, settings: {effortLevel: most}}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: update_settings, source: userSettings, settings: {effortLevel: low}}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: update_settings, source: other, settings: {}}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: get_settings}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: register_repo_root, directory: .}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: register_repo_root, directory: ..}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: register_repo_root, directory: absent}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: register_repo_root, directory: inner/a.txt}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: register_repo_root, directory: inner}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: register_repo_root, directory: inner}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: list_permission_rules}}
      - *response
      - run: cp .claude/commands/my-first.md .claude/commands/my-second.md
      - send: {type: control_request, request_id: a, request: {subtype: reload_skills}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: reload_plugins, add_plugins: [{type: local, path: $work/plugin}]}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: get_hooks_listing}}
      - *response
      - send: {type: user, message: {role: user, content: go}}
      - *result
  compare: $config/settings.json

files:
  files: {a.txt: "one\nhéllo\nthree\n", secret: s, inner/b.txt: b, .claude/settings.json: {permissions: {deny: [Read(./secret)]}}}
  steps: [{edit: {path: a.txt, old: llo, new: y}, expect: ok}, {edit: {path: inner/b.txt, old: b, new: c}, expect: failed}, {say: Done.}]
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-mode acceptEdits --model claude-sonnet-4-5
    talk:
      - send: {type: control_request, request_id: a, request: {subtype: read_file, path: a.txt}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: read_file, path: a.txt, max_bytes: 6}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: read_file, path: a.txt, encoding: base64}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: read_file, path: secret}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: read_file, path: inner}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: read_file, path: $config/settings.json}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: file_suggestions, query: ''}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: file_suggestions}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: set_cwd, path: .}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: set_cwd, path: absent}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: set_cwd, path: a.txt}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: set_cwd, path: inner}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: seed_read_state, path: a.txt, mtime: 99999999999999}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: seed_read_state, path: inner/b.txt, mtime: 1}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: rewind_files, user_message_id: $uuid1}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: rewind_files, user_message_id: $uuid1, dry_run: true}}
      - *response
      - send: {type: user, message: {role: user, content: go}}
      - *result

rewind:
  files: {old.txt: "one\n"}
  env: {CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING: 'true'}
  script:
    turns:
      - steps: [{write: {path: new.txt, content: "a\nb\n"}}, {edit: {path: old.txt, old: one, new: two}}, {say: Done.}]
      - steps: [{edit: {path: old.txt, old: two, new: three}}, {write: {path: late.txt, content: "c\n"}}, {say: Done.}]
  run:
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --permission-mode acceptEdits --session-id $uuid9
      talk:
        - send: {type: user, uuid: $uuid1, message: {role: user, content: one}}
        - *result
        - send: {type: user, uuid: $uuid2, message: {role: user, content: two}}
        - *result
        - send: {type: control_request, request_id: a, request: {subtype: rewind_files, user_message_id: $uuid1, dry_run: true}}
        - *response
        - send: {type: control_request, request_id: a, request: {subtype: rewind_files, user_message_id: $uuid3, dry_run: true}}
        - *response
        - send: {type: control_request, request_id: a, request: {subtype: rewind_files, user_message_id: $uuid3}}
        - *response
        - send: {type: control_request, request_id: a, request: {subtype: rewind_files, user_message_id: $uuid2}}
        - *response
    - grep . old.txt new.txt late.txt -s
    - cmd: claude --input-format stream-json --output-format stream-json --verbose --continue
      talk:
        - send: {type: control_request, request_id: a, request: {subtype: rewind_files, user_message_id: $uuid1}}
        - *response
    - ls
    - claude -p --resume $uuid9 --rewind-files $uuid3
    - claude -p --resume $uuid9 --rewind-files $uuid2 go
    - claude -p --rewind-files $uuid2
    - claude -p --resume $uuid9 --rewind-files $uuid2

mcp:
  files: {servers.json: {mcpServers: {calc: {command: $mcp}}}}
  steps: [{tool: {server: calc, name: add, input: {a: 1, b: 2}}, expect: refused}, {say: Done.}]
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --mcp-config servers.json --dangerously-skip-permissions
    talk:
      - send: {type: control_request, request_id: a, request: {subtype: set_mcp_permission_mode_override, serverName: other, mode: default}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: set_mcp_permission_mode_override, serverName: calc, mode: plan}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: set_mcp_permission_mode_override, serverName: calc, mode: default}}
      - *response
      - send: {type: user, message: {role: user, content: go}}
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: mcp_call, tool: mcp__calc__echo, arguments: {text: hi}}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: mcp_call, tool: mcp__calc__add, arguments: {a: 1, b: 2}}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: mcp_call, tool: mcp__calc__fail}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: mcp_call, tool: mcp__calc__fail, soft_error_result: true}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: mcp_call, tool: mcp__other__add}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: mcp_call, tool: add}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: mcp_call}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: mcp_status, with_config_errors: true}}
      - *response
      - send: {type: user, message: {role: user, content: /mcp}}
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: mcp_read_resource, serverName: calc, uri: 'file://a'}}
      - *response
      - send: {type: control_request, request_id: a, request: {subtype: mcp_read_resource, serverName: other, uri: 'ui://a'}}
      - *response

local-commands:
  script: {turns: [{when: {model: '*haiku*', effort: high}, reply: Changed.}]}
  run:
    cmd: *listen
    talk:
      - send: {type: user, message: {role: user, content: /model default}}
      - *result
      - send: {type: user, message: {role: user, content: /model haiku}}
      - *result
      - send: {type: user, message: {role: user, content: /effort}}
      - *result
      - send: {type: user, message: {role: user, content: /effort most}}
      - *result
      - send: {type: user, message: {role: user, content: /mcp}}
      - *result
      - send: {type: user, message: {role: user, content: /effort auto}}
      - *result
      - send: {type: user, message: {role: user, content: /effort high}}
      - *result
      - send: {type: user, message: {role: user, content: /rename a b}}
      - *result
      - send: {type: user, message: {role: user, content: go}}
      - *result

output-styles:
  files:
    $config/output-styles/my-own.md: Be mine.
    .claude/output-styles/inner/terse.md: "---\nname: my Terse\n---\nBe terse."
    plugin/.claude-plugin/plugin.json: {name: my-plugin}
    plugin/output-styles/loud.md: "---\nforce-for-plugin: true\n---\nBe loud."
  script:
    turns:
      - {when: {context: Be loud.}, reply: Loud.}
      - {when: {context: Be terse.}, reply: Terse.}
      - {when: {context: Be mine.}, reply: Mine.}
    default: {reply: Plain.}
  run:
    - cmd: [claude, -p, go, --settings, {outputStyle: my-own}]
    - cmd: [claude, -p, go, --settings, {outputStyle: my terse}]
    - cmd: [claude, -p, go, --settings, {outputStyle: my Terse}, --plugin-dir, plugin]
    - cmd: *listen
      talk:
        - send: {type: control_request, request_id: a, request: {subtype: reload_output_styles}}
        - *response
        - send: {type: user, message: {role: user, content: /output-style}}
        - *result
        - send: {type: user, message: {role: user, content: /output-style other}}
        - *result
        - send: {type: user, message: {role: user, content: /output-style MY TERSE}}
        - *result
        - send: {type: user, message: {role: user, content: /output-style}}
        - *result
        - send: {type: user, message: {role: user, content: go}}
        - *result

rewind-conversation:
  run:
    - cmd: *listen
      talk:
        - send: {type: user, uuid: $uuid1, message: {role: user, content: one}}
        - expect: {state: completed}
        - send: {type: user, uuid: $uuid2, message: {role: user, content: two}}
        - expect: {state: completed}
        - send: {type: control_request, request_id: a, request: {subtype: rewind_conversation, target_message_uuid: $uuid1}}
        - *response
        - send: {type: control_request, request_id: a, request: {subtype: rewind_conversation, target_message_uuid: $uuid3}}
        - *response
        - send: {type: control_request, request_id: a, request: {subtype: rewind_conversation, target_message_uuid: $uuid2}}
        - *response
        - send: {type: control_request, request_id: a, request: {subtype: rewind_conversation, target_message_uuid: $uuid2}}
        - *response
        - send: {type: user, uuid: $uuid4, message: {role: user, content: again}}
        - expect: {state: completed}
        - send: {type: control_request, request_id: a, request: {subtype: rewind_conversation, target_message_uuid: $uuid4}}
        - *response

sdk-server-speaks:
  run:
    cmd: [claude, --input-format, stream-json, --output-format, stream-json, --verbose, --mcp-config, {mcpServers: {own: {type: sdk, name: own}}}]
    answer:
      - when: {request_id: $>id, request: {message: {method: initialize, id: $>n}}}
        do:
          send:
            type: control_response
            response:
              subtype: success
              request_id: $id
              response:
                mcp_response:
                  {jsonrpc: '2.0', id: $n, result: {protocolVersion: '2024-11-05', capabilities: {tools: {listChanged: true}}, serverInfo: {name: own, version: '1'}}}
      - when: {request_id: $>id, request: {message: {method: tools/list, id: $>n}}}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {mcp_response: {jsonrpc: '2.0', id: $n, result: {tools: []}}}}}}
      - when: {type: control_request, request_id: $>id}
        do: {send: {type: control_response, response: {subtype: success, request_id: $id, response: {mcp_response: {jsonrpc: '2.0', id: 0, result: {}}}}}}
    talk:
      - send: {type: user, message: {role: user, content: go}}
      - *result
      - send: {type: control_request, request_id: a, request: {subtype: mcp_message, server_name: own, message: {jsonrpc: '2.0', method: notifications/tools/list_changed}}}
      - expect: {request: {message: {method: tools/list}}}
