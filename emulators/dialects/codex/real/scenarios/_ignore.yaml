- why: codex's warnings about the machine, such as a missing bubblewrap, are not emulated.
  missing: true
  frame:
    - {method: configWarning, params: {summary: $~bubblewrap}}
    - '^(WARNING: proceeding|warning: Codex could not find bubblewrap)'

- why: codex's own log on stderr is not emulated.
  missing: true
  frame: '^\S*\d{4}-\d\d-\d\dT\S+ +\S*(ERROR|WARN)'

- why: codex's own log on stderr is not emulated.
  missing: true
  only: [settings/warnings, settings/untrusted-project, requests/config, project/roles]
  stream: stderr
  frame: '^(  +\S.*|1 \| .*|string values must .*)?$'

- why: The advice that `codex exec` prints on stderr when it rejects approval requests is not emulated.
  missing: true
  stream: stderr
  frame: ['^WARNING: This thread is configured', '^- To ']

- why: The vendor's prose at the end of a message.
  text:
    - '(?<=Under-development features enabled: default_mode_request_user_input\.).*'
    - '(?<=`excludeTurns: true`).*|(?<=omit `includeTurns`).*'
    - '(?<=resuming with `gpt-5.5`\.).*'
    - '(?<=resuming with `gpt-6.3-astra`\.).*'
    - '(?<=is not valid JSON: ).*'
    - '(?<=to fit the budget\.).*|(?<=`project_doc_max_bytes` setting\.).*'
    - '(?s)(?<=TOML parse error).*'
    - '(?<=`nope`, expected one of `initialize`).*'

- why: Rollouts do not hold the vendor's prompts.
  missing: true
  stream: file
  frame:
    - {type: world_state}
    - {payload: {type: additional_tools}}
    - {payload: {role: developer, content: [{text: $~^(<|You are Codex)}]}}
    - {payload: {content: [{text: $~^<environment_context>}]}}
  field: base_instructions.provenance

- why: The vendor's prompts, and the row numbers that follow from them.
  value: [base_instructions.text, settings.developer_instructions]
  number: .ordinal
  text: '(?<="rolloutOrdinal":)\d+'

- why: The size of a compacted history follows from the vendor's prompts.
  only: [hooks/compaction-and-interrupt, turns/compaction, turns/text, steps/compact, requests/states]
  in: {params: {tokenUsage: {last: {inputTokens: 0}}}}
  number: last.totalTokens

- why: The size of a compacted history follows from the vendor's prompts.
  only: steps/compact
  in: {payload: {info: {last_usage_includes_reasoning: true}}}
  number: last_token_usage.total_tokens

- why: Rollouts do not hold the vendor's prompts.
  missing: true
  field: replacement_history
  item: [{role: developer}, {content: [{text: $~^<environment_context>}]}]

- why: Rollouts and MCP calls do not carry the bookkeeping for the vendor's own service.
  missing: true
  in: {type: compacted}
  field: [replacement_history_metadata, retained_context, window_number, "*window_id", compaction_response_id,
          latest_token_usage_record, resume_metadata]

- why: Rollouts and MCP calls do not carry the bookkeeping for the vendor's own service.
  missing: true
  field: [.metadata, internal_chat_message_metadata_passthrough, x-codex-turn-metadata.workspaces]

- why: The vendor's descriptions of its models.
  in: &models {result: {data: [{isDefault: true}]}}
  value: description

- why: The vendor's prose in announcements and in offers to upgrade a model.
  in: *models
  value: [availabilityNux.message, upgradeInfo.migrationMarkdown]

- why: The machine, and the ids of processes and outputs.
  value: [result.userAgent, processId, process_id, gitInfo.sha, commit_hash]
  text: ['(?<=Chunk ID: )\w+', '(?<=Wall time: )[\d.]+', '\d+(?=ms:)']

- why: The time at which a usage limit ends.
  text: '(?<=Try again at )\w{3} \d+(st|nd|rd|th), \d{4} \d+:\d\d [AP]M'

- why: The ids of commands in the background.
  text: '(?<=with session ID )\d+'

- why: Calls that run at once begin in any order.
  only: steps/parallel
  unordered: {method: item/started, params: {item: {command: $~until}}}

- why: Calls that run at once ask in any order, and so take their requests' ids.
  only: steps/parallel-approvals
  unordered: [{method: item/started, params: {item: {type: commandExecution}}}, {method: $~requestApproval}]
  number: [.id, requestId]

- why: A command that is stopped may end before or after the answer.
  only: steps/terminals
  unordered: {method: item/completed, params: {item: {type: commandExecution}}}

- why: The vendor's words before a summary.
  text: '(?<=^Another language model).*'

- why: The machine's name.
  in: {method: remoteControl/status/changed}
  value: serverName

- why: Durations, in other spellings.
  number: [timeUsedSeconds, duration.*]

- why: How a text is cut into pieces is the service's choice.
  join: params.delta

- why: Whether a quick command's output is also streamed is a race.
  only: [hooks/*, permissions/*, tools/*, threads/*, requests/review, steps/compact, steps/parallel*, steps/subagents, project/*]
  compared_in: turns/interrupts
  frame: {method: item/commandExecution/outputDelta}

- why: After a tool call, an active goal is reported again only if a second has passed.
  only: [turns/goal, threads/unloaded]
  compared_in: turns/goal-usage
  frame: {method: thread/goal/updated, params: {turnId: $~., goal: {status: active}}}

- why: MCP servers start at the same time as their thread.
  unordered: {method: mcpServer/startupStatus/updated}

- why: A subagent runs at the same time as its parent.
  only: [tools/subagents, steps/subagents, project/roles, requests/subagents]
  apart: params.threadId
  unordered: {method: account/rateLimits/updated}

- why: The vendor's advice after a warning about a profile, and Starlark's picture of where an error is.
  only: permissions/*
  text:
    - '(?<=uses `\*\*`).*|(?<=is not recognized).*'
    - '(?s)(?<=: starlark error: ).*'

- why: The vendor's advice in a warning about the settings, and its parsers' own words.
  text:
    - '(?<=Untrusted project-local configuration is disabled\.).*'
    - '(?s)(?<=exec policies are disabled in the following folders).*?(?=\n)|(?<=\n       ).*?(?=\n)'
    - '(?<=config.toml: notify\.).*'
    - '(?<=`\[features\]\.multi_agent` is deprecated\.).*'
    - '(?<=unrecognized configuration settings\.).*|(?<=unrecognized configuration setting\.).*'
    - '(?<=Enable it with `--enable hooks`).*|(?<=Set `web_search`).*'
    - '(?<=for -c/--config\.).*|(?<=cannot be used while ).*'
    - '(?s)(?<=regex parse error:).*'
    - '(?<=expected `description` or `hooks`).*'

- why: A thread's warnings may come before or after `thread/started`.
  only: [hooks/*, settings/warnings, steps/*, project/*, requests/states, requests/hooks]
  unordered: {method: warning}

- why: The vendor's descriptions of its features, which it lists in an order of its own.
  in: {result: {data: [{defaultEnabled: true}]}}
  value: [displayName, description, announcement]
  sorted: result.data

- why: A layer's version is a digest of its settings, which hold the stub's address.
  only: [requests/config, requests/mcp, requests/hooks]
  id: '(?P<sha>sha256:[0-9a-f]{64})'

- why: The rest of the vendor's prompt for a review.
  only: requests/review
  text: '(?<=Review the current code changes).*|(?<=the base branch .main.).*|(?<=by commit 1234567890).*'

- why: A command's answer and its output come at the same time as the answers to requests about it.
  only: requests/commands
  unordered: [{method: command/exec/outputDelta}, {result: {exitCode: $>code}}]

- why: The client is not told of the SessionEnd hooks that a revert runs.
  missing: true
  only: requests/hooks
  frame: {params: {run: {eventName: sessionEnd}}}

- why: codex picks a subagent's nickname at random.
  only: requests/subagents
  value: [agentNickname, agent_nickname]

- why: Times on a terminal, and the glyphs that change with time.
  stream: screen
  text:
    - '(?<=Worked for ).*'
    - '^[•◦](?= Working)|(?<=Working \()\d+s'
    - '^[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]|(?<=^\[ )[!.]'

- why: When a message was typed.
  stream: file *history.jsonl
  number: .ts

- why: codex ends the threads that it has loaded at the same time, so either id may come first.
  only: terminal/first-run
  in: {hook_event_name: SessionEnd}
  value: [session_id, transcript_path]

- why: The vendor's prompt for a title, whose turn runs beside the first one.
  only: terminal/no-project
  text: '(?s)^.*(?=\n\nUser prompt:)'
  unordered: {last-assistant-message: ok}

- why: A rollout names neither the protected folders of a workspace nor, for each turn, its profile.
  missing: true
  only: terminal/no-project
  field: file_system.entries
  item: {missing_path_behavior: skip}

- why: A rollout names neither the protected folders of a workspace nor, for each turn, its profile.
  missing: true
  only: terminal/no-project
  field: [.payload.active_permission_profile, .payload.file_system_sandbox_policy]
