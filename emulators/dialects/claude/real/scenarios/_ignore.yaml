- why: How a text is cut into pieces is the service's choice.
  join: [event.delta.text, event.delta.thinking, event.delta.partial_json]

- why: The ids of subagents, their runs and saved outputs are random, and so is the name of a plan's file.
  id: ['(?P<agent>\ba[0-9a-f]{16}\b)', '(?P<run>\b[0-9a-z]{9}-[0-9a-f]{8}\b)', '(?<=tool-results/)(?P<output>b\w{8})', '(?<=/plans/)(?P<plan>[\w-]+)']

- why: Vendor prose, a hash of it, and the service's signature.
  value: [agents.description, models.description, commands.description, '*clientInfo.description', advice, for_claude, harnessSectionHash, signature]

- why: The hint that the vendor gives for the argument of /compact.
  text: '^<(optional custom summarization )?instructions>$'

- why: Paths of the real CLI's own temporary files.
  value: [messaging_socket_path, output_file]

- why: Vendor prose. The opening words of each message are compared, and not the advice that follows them.
  text:
    - '(?<=\[Your previous response had no visible output\.)[^\]]*'
    - '(?<=\[structured-output-enforce\]).*'
    - "(?s)(?<=The user doesn't want to proceed with this tool use\\.).*"
    - '(?<=This is a server-side issue, usually temporary).*'
    - '(?<=you may not have access to it\.).*'
    - '(?<=Prompt is too long).*'
    - '(?<=the working directories for this session).*'
    - "(?<=' was blocked\\. ).*"
    - "(?<=running in don't ask mode\\.).*"
    - '(?<=is disabled for this session)[^<]*'
    - '(?<=but replace_all is false\.).*'
    - '(?<=is a directory, not a file\.)[^<]*'
    - '(?<=overriding and ending turn\.).*'
    - '(?<=You may not have seen this part of the file\.).*'
    - '(?<=was cut off mid-stream\.).*'
    - '(?<=^Output token limit hit\.).*'
    - '(?s)(?<=output token maximum\.).*'
    - '(?<=sent that got the error\.).*'
    - '(?<=-turn limit before finishing\.).*'
    - '(?<=stopped by a safety classifier).*'
    - '(?s)(?<=/legal/aup\)\.).*'
    - '(?<=Entered plan mode\.).*(\n\nRemember.*)?'
    - '(?<=for this tool use was denied\.).*'
    - '(?s)(?<=InputValidationError: )(This call|AskUserQuestion).*'
    - '(?<=stop hook problem).*'
    - '(?s)(?<=^Error in hook callback \w: \[).*'
    - "(?<=Hook JSON output validation failed — )(decision: Invalid option|hookSpecificOutput\\.(hookEventName|decision|updatedInput))\\b.*"
    - '(?<=-type hooks are not supported for ).*'
    - '(?<=due to disable-model-invocation\.)[^<]*'
    - '(?<=^Hook load failed: ).*'
    - '(?<=^Failed to load plugin: ).*'
    - '(?<=message: string}\.).*'
    - '(?<=JSON Parse error: ).*'
    - '(?<=error type authentication_failed)[^)]*'
    - '(?<=error type invalid_request)[^)]*'
    - '(?s)(?<=^InputValidationError: \[).*'
    - '(?s)(?<=continued from a previous conversation).*'
    - '(?<=\[Subagent hand-back\]).*'
    - '(?<=^These settings did not load).*'
    - '(?<=(?:reads|rites) outside the working directories\.).*'
    - '(?<=OutsideWorkingDirectories is on).*'
    - '(?<=OutsideWorkingDirectories\)\.).*'
    - '(?<=nothing in this request was applied).*(?=: \w+$)'
    - '(?<=^These settings entries were skipped).*'
    - '(?<=this workspace has not been trusted\.).*(?=projects\[)'
    - '(?<=is not among the tools available here\.)[^<]*'
    - '(?<=No deferred tool marker found in the resumed session\.).*'

- why: Vendor prose inside or after a result.
  text:
    - ' \(file state is current.*'
    - ' You can now continue with these answers.*'
    - "\\n\\nThis tool's input schema.*\\n.*"
    - ' \(use SendMessage with .*'
    - ' This variable is only available .*?(?= Command:)'
    - '(?<=no PowerShell executable) .*'
    - '(?s)\n\nExpected schema:.*'
    - "\\nThe tool input from the model was valid.*"
    - '(?<=onFailure is "block") and the hook got no usable answer.*'
    - '(?<=The MCP tool returned an error\.).*'
  with: ''

- why: The lengths of vendor prose, and of a duration.
  only: [subagents/*, steps/brought-along, steps/definitions, worktrees/tools, steps/context, sdk/forwarded-text, settings/tool-variables, combinations/definitions, combinations/other-rows, permissions/question]
  number: [parts.length, toolResultParts.length]

- why: Durations and clock times, under other names.
  number: ['total*Duration*', startTime, seconds_since_last_response]

- why: A duration in a subagent's report.
  text: '(?<=\nduration_ms: )\d+'

- why: The real CLI's own estimates of tokens, which count its prompts.
  number: [usage.total_tokens, post_tokens]

- why: Slash commands other than /compact, /clear and /goal are not announced.
  missing: true
  field: [slash_commands, terminal_slash_commands, commands]
  item: ['^(?!(compact|clear|goal|my.*|mcp__.*)$)', {name: '$~^(?!(compact|clear|goal|my.*|.*MCP.)$)'}]

- why: The vendor's skills and plugins are not announced.
  missing: true
  field: [skills, plugins]
  item: ['^(?!my)', {name: '$~^(?!cc-plugin-agents-md$|my)'}]

- why: Capabilities other than interrupt receipts and the life cycle of prompts are not announced.
  missing: true
  field: capabilities
  item: '^(?!(interrupt_receipt_v1|interrupt_cancel_queued_v1|msg_lifecycle_v1)$)'

- why: The advice after a rejected token is the vendor's prose.
  text: '(?<=Authorization header \(HTTP 401\)\.).*'
  with: ''

- why: Session files lack the rows about the CLI's own requests, queue and context.
  missing: true
  stream: 'file */projects/*'
  frame:
    - {type: '$~^(api-request.*|call-started|queue-operation|atis-latch|tools-used|mode)$'}
    - {type: attachment, attachment: {type: '$~^(?!queued_command$)'}}

- why: The real CLI also notes the last prompt while it runs, whenever its file has grown by so many bytes.
  compared_in: sdk/last-prompt
  stream: 'file */projects/*'
  frame: {type: last-prompt}

- why: The note that is written as the process ends is the one that counts.
  only: [sdk/last-prompt]
  last: {type: last-prompt}

- why: The last row of the chain is often one of those that are not emulated.
  value: leafUuid

- why: A row's parent is often one of the rows that are not emulated. The dialect's tests check the chain.
  stream: 'file */projects/*'
  value: parentUuid

- why: Vendor prose. The advice after a plan's verdict and after a file that cannot be shown is not sent.
  only: [plan-mode/*, media/*]
  text:
    - '(?<=You are not in plan mode\.)[^<]*'
    - ' Write the whole plan to that file[^<]*'
    - '(?s)(?<=User has approved your plan\.).*?(?=\n\n## Approved Plan)'
    - ' Use a skill for this file type[^<]*'
    - '(?<=not a valid PNG/JPEG/GIF/WebP\.).*'
    - ' Please convert the image[^\]]*'
    - '(?<=NUL bytes in its first 8 KB)[^\]]*'
  with: ''

- why: The images of a prompt are not copied to a temporary folder, so no row names the copies.
  missing: true
  stream: 'file */projects/*'
  frame: {isMeta: true, message: {content: [{text: '$~^\[Image. source'}]}}

- why: Vendor prose. The descriptions of events, effort levels and styles, and the advice in an error, are not sent.
  only: [requests/*]
  value: [events.summary, eventCatalog.summary]

- why: Vendor prose after a name or a verdict.
  only: [requests/*]
  text:
    - '(?<=\(this session only\)):[^<]*'
    - '(?m)(?:(?<=^- Proactive)|(?<=^- Concise)|(?<=^- Explanatory)|(?<=^- Learning)):.*'
    - '(?<=which is already registered);.*'
    - '(?<=No MCP servers are configured\.)[^\n]*\nUsage: /mcp .*applies to all\.| Use `/mcp` in the terminal for details\.'
    - "(?<=of the session's working directory) or of.*"
  with: ''

- why: Durations in the text of /cost.
  only: [requests/reports]
  text: '(?<=Total duration \(API\):  ).*|(?<=Total duration \(wall\): ).*|(?<=last activity )\w+'

- why: The real CLI lists a folder in the order of the file system.
  sorted: suggestions

- why: The real CLI's own estimate of the tokens that a skill adds to its prompt.
  number: skills.tokens

- why: A row's number counts the rows that are not emulated. Its type and its id are compared.
  only: [sdk/drops-turn]
  text: '(?<=entry )\d+(?= \[type=)'

- why: A stored permission decision lacks its ruleSource, reasonCode and grantScope.
  missing: true
  field: [ruleSource, reasonCode, grantScope]

- why: The rows of prompts sent on stdin lack their origin, and the text that the model is given for a steering message.
  missing: true
  stream: 'file */projects/*'
  field:
    [turnAttributionKey, rendered, renderedRole, attachment.source_uuid, attachment.delivery_id, attachment.rowSource,
     attachment.timestamp, attachment.hostsOwnTurn]

- why: With permissions bypassed, a command's result lacks the diff of what it changed in a git work tree.
  missing: true
  field: bashEditDiff

- why: The answer to get_binary_version lacks the checks that the vendor's launcher makes at sign-in.
  missing: true
  field: launcherSignInGuards

- why: Vendor prose. The advice after a warning about a rule, and after a refusal of a command or a file, is not sent.
  only: [rules/*]
  text:
    - '(?<=is not supported in allow rules).*'
    - '(?<=must start with uppercase).*'
    - '(?<=Empty parentheses).*'
    - '(?<=only for Bash prefix rules).*'
    - '(?<=\(path\) rules are).*'
    - '(?<=prefix syntax).*'
    - '(?<=inside this shell -c script).*'
    - '(?<=folder matches nothing\.)[^<]*'
    - '(?<=before the rest of the command).*'
    - '(?<=is not valid UTF-8: it uses a legacy encoding)[^<]*'
    - '(?<=by the user or by a linter\.)[^<]*'
    - "(?s)(?<=Dangerous rm operation detected: ').*"
  with: ''

- why: With hooks switched off, the client is not told to draw the vendor's own plugins again.
  missing: true
  frame: {type: system, subtype: ui_invalidate}

- why: Vendor prose, after the reason why there is no work tree.
  text: '(?<=is not a git repository\.).*'
  with: ''

- why: The ids of commands in the background are random.
  only: [background/*]
  id: '(?P<task>\bb[0-9a-z]{8}\b)'

- why: Vendor prose about a task in the background, and the real CLI's own counts in its notification.
  only: [background/*]
  text:
    - '(?<=You will be notified when it completes\.).*'
    - '(?s)(?<=Async agent launched successfully\.).*'
    - '(?<=<note>)[^<]*'
    - '(?<=<subagent_tokens>)\d+'
    - '(?<=<duration_ms>)\d+'
    - '(?<=has been denied\.).*'

- why: Vendor prose after a change to the to-do list.
  text: '(?<=Todos have been modified successfully\.).*'

- why: The real CLI's own estimates of tokens, which count its prompts.
  only: [steps/compact]
  number: [pre_tokens, cumulative_dropped_tokens]

- why: In a new MCP session, the call that is made again races with the listing of the tools.
  only: servers/transports
  stream: file *locked.jsonl
  apart: method
- why: So do their ids.
  only: servers/transports
  stream: file *locked.jsonl
  number: [.id, progressToken]

- why: Vendor prose about a work tree.
  only: [worktrees/tools]
  text:
    - '(?<=session to exit\.)[^<]*'
    - '(?<=Refusing to run it).*'
    - '(?<=Already in a worktree session\.)[^<]*'
    - '(?<=working in the worktree\.).*'
    - '(?<=this work permanently\.)[^<]*'
    - '(?<=/copy”\.) Refusing[^<]*'
  with: ''

- why: The real CLI does not always list a skill that comes on offer later in the same place.
  only: [steps/definitions]
  sorted: commands
