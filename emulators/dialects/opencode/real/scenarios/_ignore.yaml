- why: A session's slug is random.
  legacy: true
  value: slug

- why: A model writes a session's title, unless the client gives one. The emulator takes the prompt's first line.
  legacy: true
  only: [untitled, choices]
  value: title

- why: A project's id is its root commit's, and the emulator does not start git to learn it.
  legacy: true
  value: [projectID, projectId, project, project_id]

- why: The reference of an unexpected error is random.
  legacy: true
  text: '(?<=err_)[0-9a-f]{8}'
- why: So is the signature of reasoning.
  legacy: true
  value: signature

- why: Times, in keys of their own.
  legacy: true
  number: [created, updated, next]

- why: The headers and the spacing of a refusal are the service's.
  legacy: true
  field: [responseHeaders.*]

- why: Heartbeats come by the clock, and these tell of opencode's own start-up.
  legacy: true
  frame:
    - {payload: {type: '$~^(sync|server\.heartbeat|plugin\.added|(catalog|reference|integration|project.*)\.updated)$'}}
    - {type: '$~^(server\.heartbeat|plugin\.added|(catalog|reference|integration|project\.directories)\.updated)$'}

- why: opencode sums a session up in the background, so these come at no fixed place or number.
  legacy: true
  stream: events
  frame:
    - {type: '$~^session\.(updated|diff)$'}
    - {type: message.updated, properties: {info: {role: user, summary: {}}}}

- why: A tool starts while its part is still being updated, so updates with no output come at no fixed place.
  legacy: true
  frame:
    - {properties: {part: {state: {status: running, metadata: $absent}}}}
    - {properties: {part: {state: {status: running, metadata: {output: ""}}}}}
    - {properties: {part: {tool: task, state: {status: running}}}}
    - {params: {update: {status: in_progress, content: $absent}}}

- why: A message is turned into JSON some time after its event, and may be complete by then.
  legacy: true
  frame: {type: message.updated, properties: {info: {finish: '$~.', time: {completed: $absent}}}}
- why: It then comes twice.
  legacy: true
  repeated: {type: message.updated}
- why: And its outcome may show early. The response has it too.
  legacy: true
  only: [structured]
  stream: events
  field: [info.structured, info.error]

- why: opencode cancels each MCP call that has been answered, if it has not exited by then.
  legacy: true
  frame: {method: notifications/cancelled}

- why: The vendor's prose about its agents, commands and options.
  legacy: true
  stream: stdout
  value: [authMethods.description, availableCommands.description, configOptions.description, configOptions.options.description]

- why: Long output is saved under a random name.
  legacy: true
  text: '(?<=tool-output/tool_)\w+'
