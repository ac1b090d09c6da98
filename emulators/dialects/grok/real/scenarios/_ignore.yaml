- why: A session's folder is named after the scenario's own.
  text: '(?<=sessions/)%2F[^/]*?%2Fwork'
  with: <work as a name>

- why: The time of day, to the nanosecond.
  text: '\d{4}-\d\d-\d\dT[\d:.]+\+00:00'
  with: <time>

- why: Times and durations.
  number: [agentTimestampMs, streamStartMs, turnStartMs, lastChangeUnixMs, elapsedMs]

- why: The same, inside an error's text.
  text: '(?<="apiDurationMs": )\d+'

- why: Events are numbered as they race, and the tokens in an update count the vendor's system prompt.
  value: [_meta.eventId, params._meta.totalTokens]

- why: The machine's name, and the vendor's prose about commands, logins and permission options.
  value: [hostname, availableCommands.description, availableCommands.input.hint, authMethods.description, .params.options.name]

- why: The vendor's advice to its model.
  text:
    - '(?<=found multiple times in the file).*|(?<=was not found in the file).*|(?<=No user is available to answer questions).*'
    - '(?<="Blue")\..*'
    - '^The model (provider )?refused .*'

- why: Why a text is not JSON or does not fit, in the words of Rust's libraries.
  text: '(?<=nvalid JSON: ).*|(?<=not valid JSON: ).*|(?<=the required schema: ).*| at line 1 column \d+$'
  with: ''

- why: Why a session cannot be fetched from the vendor.
  text: '(?<=for session restore: ).*'

- why: A command's output is shown as it comes, up to ten times a second.
  some: [{status: in_progress}, {params: {update: {status: in_progress}}}]

- why: Several tasks write to an ACP client. The order of one turn's updates and requests is still compared.
  stream: stdout
  unordered:
    - {jsonrpc: '2.0', method: $absent}
    - {method: fs/read_text_file}
    - {method: $~^_x.ai/(mcp|queue|sessions/|session/(setup|prompt_complete))}
    - {params: {update: {sessionUpdate: $~^(session_|hook_|available_commands|background_tasks|model_changed|config_option|pending_interaction|interaction_resolved)}}}

- why: The variables of a terminal come in a random order.
  sorted: params.env

- why: The agent's own extensions of ACP, and the facets of a list of sessions, are neither offered nor emulated.
  field: [agentCapabilities._meta, '_meta.x?ai/mcp/sdk', '_meta.x?ai/pluginDirs', _meta.cancelRewind, _meta.sessionRecap,
          _meta.feedbackTraceOffer, _meta.voiceMode, sessions._meta]
  missing: true

- why: The files behind a skill's or a workflow's command are not named.
  field: availableCommands._meta
  missing: true

- why: A list of sessions has no facets.
  in: {result: {sessions: [{}]}}
  field: .result._meta
  missing: true
