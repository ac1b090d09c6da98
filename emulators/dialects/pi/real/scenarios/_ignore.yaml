- why: The system prompt and the descriptions of built-in tools are the vendor's prose.
  value: [sections.preamble, sections.tools, sections.rules, sections.docs, sections.model,
          toolsAdded.description, properties.*.description]

- why: So are the openings of the sections that list the user's files, and the descriptions of built-in commands.
  text: ['(?<=<project_context>\n)[^<]*', '(?<=<skills>\n)[^<]*', '^Manages? (llama\.cpp|MCP) .*']

- why: Estimates of tokens count the length of that prose.
  number: [estimatedTokensAfter, tokensBefore, contextUsage.tokens, contextUsage.percent]

- why: The entries of a session file have short random ids.
  id: '^[0-9a-f]{8}$'

- why: pi may report the start of a message before or after it has read the model's first event.
  in: {type: message_start, message: {stopReason: pending}}
  field: [.message.usage, .message.responseId]
  compared_in: basics/streaming

- why: pi may have read the final count of output tokens while it still reports the message's text.
  in: {type: message_update}
  field: [.usage.output, .usage.totalTokens, .usage.cost.output, .usage.cost.total]
  compared_in: basics/streaming

- why: The same for the count of input tokens that fills the context window, which the stub gives last.
  only: [steps/compact]
  in: {type: message_update}
  field: [.usage.input, .usage.cost.input]
  compared_in: basics/streaming

- why: A long output is saved under a random name.
  text: '(?<=pi-bash-)\w+'

- why: The path of pi's own manual.
  text: '\S*docs/(?=providers\.md|models\.md)'

- why: Why a text is not JSON, in the words of JavaScript's parser.
  text: '(?<=Failed to parse command: ).*|(?<=settings\.json: ).*'

- why: MCP servers add their tools in the order in which they connect.
  only: servers/transports
  sorted: toolsAdded
