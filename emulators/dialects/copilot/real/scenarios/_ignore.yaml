# What is not compared on copilot. An event is alone on a line, or inside the SDK server's `session.event`.

- why: Each event names the last one that was kept, which races with hooks and with the events that are left out.
  value: [parentId]

- why: An event's own id is never used again, but as a `parentId`.
  value: [.id, event.id, events.id]
  in: [{data: {}}, {method: session.event}, {result: {events: []}}]

- why: The id of a model's message is the service's.
  value: [apiCallId]

- why: The time of a prompt is given with its zone.
  text: '(?<=<current_datetime>)[^<]+'

- why: Times, sizes, and token counts of the vendor's own prompt.
  number: [duration, elapsedMs, sessionStartTime, eventsFileSizeBytes, currentTokens, messagesLength, used, eventCount]

- why: The vendor's system prompt.
  value: [data.content]
  in: [{type: system.message}, {params: {event: {type: system.message}}}]

- why: The vendor's descriptions of its modes, options and login, and its own path.
  value: [configOptions.description, options.description, availableModes.description, authMethods.description, terminal-auth.command]

- why: The vendor's advice after the first sentence of a message.
  text:
    - '(?<=no interactive user response was available\.) Retry in .*'
    - '(?<=could not request permission from user\.) Copilot needed .*'
    - '(?<=^No response was returned\.) Send .*'
    - '(?<= loaded successfully\.) Follow .*'
    - '(?s)(?<=\(HTTP 40[14]\)\.)\n.*'
    - '(?<= command is not allowed\.) Use .*'
    - '(?<=dangerous shell expansion patterns) \(e\.g.*'
    - '(?<=^No prompt provided\.).*'
  with: ''

- why: The system's and the JSON parser's words for an error.
  text: ['(?<=^Invalid JSON: ).*', "(?<=cannot change working directory to 'absent': ).*"]

- why: How long a run or its retries took.
  text: ['(?<=^Duration   )\d+s', '(?<=total retry wait time: )[\d.]+']

- why: A shell's bookkeeping is announced a varying number of times, and its output comes in varying pieces.
  some:
    - {type: session.background_tasks_changed}
    - {type: tool.shell_output}
    - {type: tool.execution_partial_result}
    - {params: {event: {type: session.background_tasks_changed}}}
    - {params: {event: {type: tool.shell_output}}}
    - {params: {event: {type: tool.execution_partial_result}}}
    - {params: {update: {sessionUpdate: tool_call_update, status: $absent}}}

- why: These come at no fixed place, and a varying number of times.
  some:
    - {params: {event: {type: pending_messages.modified}}}
    - {method: session.lifecycle, params: {type: session.created}}
    - {method: session.lifecycle, params: {type: session.deleted}}
  last:
    - {params: {event: {type: session.skills_loaded}}}
    - {params: {update: {sessionUpdate: available_commands_update}}}
    - {params: {update: {sessionUpdate: config_option_update}}}

- why: The SDK server's responses and requests race with its events, and so does the end of a model call with its tools.
  unordered:
    - {result: {messageId: $>id}}
    - {result: {success: $>any}}
    - {method: $~^(hooks.invoke|userInput.request)}
    - {params: {event: {type: $~^(session.(mcp_server_|title_changed|start|resume)|model.call_final_result)}}}
    - {params: {event: {data: {hookType: sessionStart}}}}
    - {type: $~^(session.(skills_loaded|mcp_server_)|model.call_final_result)}

- why: A subagent's end races with that of its call.
  unordered: [{type: subagent.completed}]

- why: The calls of one message run at once.
  only: acp/steps
  unordered: [{params: {update: {status: completed, content: [{type: diff}]}}}]

- why: Two servers write to one log.
  only: tools/mcp
  stream: file *
  unordered: [{jsonrpc: '2.0'}]

- why: The paths of a command are a set.
  sorted: [possiblePaths]

- why: The SDK server's events about its own workings, and the lifecycle notice after each kept event, are not emulated.
  missing: true
  frame:
    - {method: host.event}
    - {method: session.lifecycle, params: {type: session.updated}}
    - {params: {event: {type: $~^(model\.(?!call_)|sandbox\.decision|session\.(managed_settings|indexed_search))}}}

- why: Telemetry, and accounting beyond a call's and a session's tokens, are not emulated.
  missing: true
  field:
    [toolTelemetry, requestFingerprint, 'requestBody*', maxPromptTokens, maxOutputTokens, modelDisplayName, timeToFirstTokenMs,
     outputTtftMs, interTokenLatencyMs, quotaSnapshots, aiCreditsStatus, availableToolCount, toolTokenCount, toolCounts,
     customToolCallCount, unmatchedToolResultCount, orphanToolCallCount, frontierSource, cacheDetailsReported,
     contentFilterTriggered, accounting, accountingSnapshot, providerModelMetrics, usageAccountingWatermarks, agentMetrics,
     systemTokens, conversationTokens, toolDefinitionsTokens, isInitial, safeToolNames, cancelPhase, contentBlocks,
     _permissionRequestSessionId, toolResult.sessionLog, toolResult.contents, toolResult.skipLargeOutputProcessing, data.metadata]

- why: The vendor's built-in skills and slash commands are not emulated.
  missing: true
  field: [skills, availableCommands]
  item: [{source: builtin}, {description: $>any, source: $absent}]
