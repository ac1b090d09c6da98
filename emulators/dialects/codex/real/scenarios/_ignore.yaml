- why: Warnings about this machine, and the real one's own log.
  legacy: true
  frame:
    - {method: configWarning}
    - '^(WARNING: proceeding|warning: Codex could not find bubblewrap)'
    - '^\S*\d{4}-\d\d-\d\dT\S+ +\S*(ERROR|WARN)'

- why: Vendor prose.
  legacy: true
  frame: ['^WARNING: This thread is configured', '^- To ']
  text:
    - '(?<=Under-development features enabled: default_mode_request_user_input\.).*'
    - '(?<=`excludeTurns: true`).*|(?<=omit `includeTurns`).*'
    - '(?<=resuming with `gpt-6.3-astra`\.).*'
    - '(?<=is not valid JSON: ).*'
    - '(?<=`nope`, expected one of `initialize`).*'

- why: The vendor's prompts, and the sizes and places that follow from them.
  legacy: true
  frame:
    - {type: world_state}
    - {payload: {role: developer}}
    - {payload: {content: [{text: $~^<environment_context>}]}}
  field: base_instructions.provenance
  value: [base_instructions.text, developer_instructions]
  number: ordinal
  text: '(?<="rolloutOrdinal":)\d+'

- why: The size of a compacted history follows from them too.
  legacy: true
  only: [turns/compaction, turns/text]
  in: {params: {tokenUsage: {last: {inputTokens: 0}}}}
  number: last.totalTokens

- why: Bookkeeping for the vendor's own service, which the emulator does not write.
  legacy: true
  field: [.metadata, internal_chat_message_metadata_passthrough, x-codex-turn-metadata.workspaces]

- why: Vendor prose, and offers that change by the week.
  legacy: true
  in: {result: {data: [{isDefault: true}]}}
  value: description
  field: [upgrade, upgradeInfo, availabilityNux]

- why: The machine, and the ids of processes and outputs.
  legacy: true
  value: [userAgent, serverName, processId, process_id, gitInfo.sha, commit_hash]
  text: ['(?<=Chunk ID: )\w+', '(?<=Wall time: )[\d.]+', '\d+(?=ms:)']

- why: Durations, in other spellings.
  legacy: true
  number: [timeUsedSeconds, duration.*]

- why: How a text is cut into pieces is the service's choice.
  legacy: true
  join: params.delta

- why: Whether a quick command's output is also streamed is a race.
  legacy: true
  only: [tools/*, threads/*]
  frame: {method: item/commandExecution/outputDelta}

- why: A goal that goes on is told of again whenever its clock has ticked.
  legacy: true
  frame: {method: thread/goal/updated, params: {turnId: $~., goal: {status: active}}}

- why: MCP servers start beside their thread.
  legacy: true
  unordered: {method: mcpServer/startupStatus/updated}

- why: A subagent runs beside its parent.
  legacy: true
  only: tools/subagents
  apart: params.threadId
  frame: {method: account/rateLimits/updated}
