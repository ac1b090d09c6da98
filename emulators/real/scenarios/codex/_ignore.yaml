- why: Warnings about this machine.
  frame: {method: configWarning}

- why: How a text is cut into pieces is the service's choice.
  join: params.delta
