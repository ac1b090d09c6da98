- why: Vendor prose. The opening words of each message are compared, and not the advice that follows them.
  text:
    - '(?<=approval-mode=yolo and no sandbox\.).*'
    - '(?<=--approval-mode together\.).*'
    - '(?<=No input provided via stdin\.).*'
    - '(?<=No saved session found with ID .{36}\.).*'
    - '(?<=Possible quota limitations in place).*'
    - '(?<=Run blocking commands in the background).*'
    - '(?<=has not been read in this session\.).*'
    - '(?<=has been modified since you last read it).*'
    - '(?<=No edits made\.).*'
    - '(?<=not found in registry\.).*'
    - '(?<=not found on MCP server "calc"\.).*'
    - '(?<=but was relative: old\.txt).*'
    - '(?<=its output was discarded\.).*'
    - '(?<=\. Continuing with).*'
    - '(?<=whether this shell command is read-only).*'
    - '(?<=Plan mode blocked this shell command).*'
    - '(?<=is not a read-only tool\.).*'
    - '(?<=^Review the proposed changes).*'

- why: Vendor prose.
  value: [authMethods.description, availableModes.description, configOptions.description, options.description, availableCommands.description]

- why: Times and durations.
  number: ['*LatencyMs', '*[tT]tftMs']

- why: The id that hooks get for a call is made of the time and a random part.
  id: '(?P<use>toolu_\d+_\w+)'

- why: The order of the tools is that in which their modules happen to load.
  sorted: tools

- why: The rows of a session's file that hold telemetry and attribution.
  frame: {type: system, provenance: system}
  missing: true

- why: A row's parent may be one of those.
  value: parentUuid

- why: What ACP tells of each command beside its name, and the list of skills.
  field: [availableCommands.input, availableCommands._meta, update._meta]
  in: {params: {update: {sessionUpdate: available_commands_update}}}
  missing: true

- why: The order of ACP's commands is that in which they are loaded.
  sorted: availableCommands

- why: Servers are started at once, and each is asked for its lists at once.
  unordered: {method: $~initialize|/list}
  stream: file */mcp.jsonl
