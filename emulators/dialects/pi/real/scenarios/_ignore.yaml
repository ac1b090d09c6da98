- why: The system prompt and the descriptions of tools and built-in commands are the vendor's prose.
  legacy: true
  value: [sections.preamble, sections.tools, sections.rules, sections.docs, sections.model, sections.skills,
          sections.project_context, toolsAdded.description, properties.*.description, commands.description]

- why: Estimates of tokens count the length of that prose.
  legacy: true
  number: [estimatedTokensAfter, tokensBefore, contextUsage.tokens, contextUsage.percent]

- why: The entries of a session file have short random ids.
  legacy: true
  id: '^[0-9a-f]{8}$'

- why: While a message streams, pi reports whatever of its usage and content has arrived by then.
  legacy: true
  field: [.usage, .message.usage, .message.content, .message.stopReason, .message.rawStopReason, .message.errorMessage, .message.responseId]
  in: [{type: message_update}, {type: message_start, message: {role: assistant}}]

- why: A long output is saved under a random name.
  legacy: true
  text: '(?<=pi-bash-)\w+'

- why: The path of pi's own manual.
  legacy: true
  text: '\S*docs/(?=providers\.md|models\.md)'

- why: Why a text is not JSON, in the words of JavaScript's parser.
  legacy: true
  text: '(?<=Failed to parse command: ).*|(?<=settings\.json: ).*'
