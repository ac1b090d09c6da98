- why: Progress reports come by the clock.
  legacy: true
  frame: {type: system, subtype: thinking_tokens}

- why: How a text is cut into pieces is the service's choice.
  legacy: true
  join: [event.delta.text, event.delta.thinking, event.delta.partial_json]

- why: The ids of subagents, their runs and saved outputs are random.
  legacy: true
  id: ['(?P<agent>\ba[0-9a-f]{16}\b)', '(?P<run>\b[0-9a-z]{9}-[0-9a-f]{8}\b)', '(?<=tool-results/)(?P<output>b\w{8})']

- why: The vendor's own commands, skills, plugins and styles are not emulated, so they are not announced.
  legacy: true
  value: [slash_commands, terminal_slash_commands, skills, plugins, capabilities, commands, available_output_styles]

- why: Vendor prose, what is measured or hashed of it, and the service's signature.
  legacy: true
  value: [agents.description, models.description, clientInfo.description, advice, for_claude, parts, toolResultParts, harnessSectionHash, signature]

- why: Paths of the real CLI's own temporary files.
  legacy: true
  value: [messaging_socket_path, output_file]

- why: Vendor prose. The opening words of each message are compared, and not the advice that follows them.
  legacy: true
  text:
    - '(?s)(?<=\[Your previous response had no visible output\.).*'
    - '(?s)(?<=\[structured-output-enforce\]).*'
    - "(?s)(?<=The user doesn't want to proceed with this tool use\\.).*"
    - '(?s)(?<=This is a server-side issue, usually temporary).*'
    - '(?s)(?<=you may not have access to it\.).*'
    - '(?s)(?<=Prompt is too long).*'
    - '(?s)(?<=the working directories for this session).*'
    - "(?s)(?<=' was blocked\\. ).*"
    - "(?s)(?<=running in don't ask mode\\.).*"
    - '(?s)(?<=is disabled for this session).*'
    - '(?s)(?<=but replace_all is false\.).*'
    - '(?s)(?<=is a directory, not a file\.).*'
    - '(?s)(?<=overriding and ending turn\.).*'
    - '(?s)(?<=You may not have seen this part of the file\.).*'
    - '(?s)(?<=was cut off mid-stream\.).*'
    - '(?s)(?<=Entered plan mode\.).*'
    - '(?s)(?<=for this tool use was denied\.).*'
    - '(?s)(?<=InputValidationError: )(This call|AskUserQuestion).*'
    - '(?s)(?<=stop hook problem).*'
    - '(?s)(?<=Claude Code was shutting down).*'
    - '(?s)(?<=Hook callback ).*'
    - '(?s)(?<=message: string}\.).*'
    - '(?s)(?<=JSON Parse error: ).*'
    - '(?s)(?<=error type authentication_failed).*'
    - '(?s)(?<=^InputValidationError: \[).*'
    - '(?s)(?<=continued from a previous conversation).*'
    - '(?s)\A.*\[Subagent hand-back\].*'

- why: Vendor prose that is tacked on to a tool's result.
  legacy: true
  text:
    - ' \(file state is current.*'
    - ' The user modified your proposed content.*'
    - ' You can now continue with these answers.*'
    - "(?s)\\n\\nThis tool's input schema.*"
  with: ''

- why: The real CLI first probes an MCP server for a newer protocol, which the emulator does not speak.
  legacy: true
  frame: {method: server/discover}

- why: The session file's rows about the real CLI's own requests, prompts and caches.
  legacy: true
  stream: 'file */projects/*'
  frame: {type: '$~^(?!user$|assistant$|cost-state$)'}

- why: Those rows are links of the chain too. The rest is the real CLI's own bookkeeping.
  legacy: true
  stream: 'file */projects/*'
  field: [parentUuid, ruleSource, reasonCode, toolsUsedLine]

- why: A plan's file has a random name.
  legacy: true
  text: '(?<=/plans/)[\w-]+'

- why: Durations and clock times, under other names.
  legacy: true
  number: ['total*Duration*', startTime, seconds_since_last_response]

- why: The real CLI's own estimates of tokens, which count its prompts.
  legacy: true
  number: [usage.total_tokens, post_tokens]

- why: Not emulated. With permissions bypassed, the real CLI adds a diff of what a command changed in a git work tree.
  legacy: true
  field: bashEditDiff
