- why: The system prompt and the tools' descriptions are the vendor's prose.
  value: [sections.*, toolsAdded.description, toolsAdded.parameters]

- why: The entries of a session file have short random ids.
  id: '^[0-9a-f]{8}$'
