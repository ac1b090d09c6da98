- why: Progress reports come by the clock.
  frame: {type: system, subtype: thinking_tokens}

- why: How a text is cut into pieces is the service's choice.
  join: [event.delta.text, event.delta.thinking, event.delta.partial_json]
