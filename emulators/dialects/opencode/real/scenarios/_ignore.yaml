# Values that are random, or that a model or the vendor writes

- why: A session's slug and the signature of reasoning are random.
  value: [slug, signature]

- why: The reference of an unexpected error is random, and so is the name of a file of long output.
  text: ['(?<=err_)[0-9a-f]{8}', '(?<=tool-output/tool_)\w+']

- why: A call that opencode makes itself has a random id.
  id: '\b(?P<ulid>01[0-9A-Z]{24})\b'

- why: A model writes a session's title, unless the client gives one. The emulator takes the prompt's first line.
  only: [untitled, choices]
  value: [info.title, sessions.title]

- why: In a repository, a project's id is its root commit's. The emulator does not start git to learn it.
  only: [untitled, serve/turn, serve/permissions, routes/history, bad-requests, instance, summary]
  value: [projectID, project]

- why: A worktree's folder has the project's id in its path.
  only: routes/directory
  text: '(?<=/worktree/)[0-9a-f]{40}'

- why: The id of a call that the user makes is a time and random letters.
  only: routes/history
  id: '\b01[0-9A-Z]{24}\b'

- why: Times, in keys of their own.
  number: [created, updated, next]

- why: The vendor's prose about its agents, commands and options.
  only: acp
  value: [authMethods.description, availableCommands.description, configOptions.description, configOptions.options.description]

- why: Under /api, a cursor holds an id and a time, and a project has its id in more places.
  only: api
  value: [cursor.next, cursor.previous, projectID, project.id]
  number: [timestamp, timeCreated, ran]
  id: 'psv_\w+'

- why: The time at which a limit ends.
  value: anthropic-ratelimit-unified-reset

- why: The vendor's advice to a model that has started a subagent in the background.
  only: steps/server
  text: '(?s)(?<=when it finishes\.).*(?=\n</task_result>)'

# Races in the real CLI

- why: A subagent in the background runs beside its parent.
  only: steps/server
  stream: events
  apart: properties.sessionID

- why: Heartbeats come by the clock.
  compared_in: serve/heartbeat
  frame: {type: server.heartbeat}

- why: opencode sums a session up in the background, so these come at no fixed place or number.
  stream: events
  some: &summaries
    - {type: session.updated, properties: {info: {summary: {}}}}
    - {type: session.diff}
    - {type: message.updated, properties: {info: {role: user, summary: {}}}}
- why: This scenario waits for the last of them.
  only: serve/summary
  stream: events
  last: *summaries
- why: After a turn of one quick step, they may come later than `session.idle`.
  only: [structured, serve/sessions]
  stream: events
  compared_in: serve/summary
  frame: *summaries

- why: These tools may report progress before the call is marked as running, which then never shows without metadata.
  compared_in: serve/running-tool
  frame: {properties: {part: {tool: '$~^(bash|edit|task)$', state: {status: running, metadata: $absent}}}}

- why: A tool starts while its part is still being updated, so updates with no output have no fixed place or number.
  unordered: &starting
    - {properties: {part: {state: {status: running, metadata: $absent}}}}
    - {properties: {part: {state: {status: running, metadata: {output: ""}}}}}
    - {properties: {part: {tool: task, state: {status: running}}}}
    - {params: {update: {status: in_progress, content: $absent}}}
  repeated: *starting

- why: A message is turned into JSON some time after its event, and may be complete by then.
  compared_in: serve/turn
  frame: {type: message.updated, properties: {info: {finish: '$~.', time: {completed: $absent}}}}
- why: It then comes twice.
  repeated: {type: message.updated}
- why: So may the error of a refusal.
  only: steps/server
  last: {type: message.updated, properties: {info: {finish: content-filter}}}
- why: Its structured answer, or the error for having none, may show early too.
  only: structured
  last:
    - {type: message.updated, properties: {info: {finish: tool-calls}}}
    - {type: message.updated, properties: {info: {finish: stop}}}

# What is not emulated

- why: The events of opencode's own start-up, such as `plugin.added`, `catalog.updated` and `project.updated`.
  missing: true
  frame:
    - &start-up {type: '$~^(plugin\.added|(catalog|reference|integration|project|project\.directories)\.updated)$'}
    - {payload: *start-up}

- why: The `sync` events of `/global/event`.
  missing: true
  frame: {payload: {type: sync}}

- why: The model service's response headers in an `APIError`, apart from `content-type` and those about a limit.
  missing: true
  field: [responseHeaders.connection, responseHeaders.content-length, responseHeaders.date, responseHeaders.server, responseHeaders.request-id, responseHeaders.retry-after-ms]

- why: The `notifications/cancelled` that opencode sends an MCP server after a call has been answered.
  missing: true
  frame: {method: notifications/cancelled, params: {reason: $~AbortError}}
