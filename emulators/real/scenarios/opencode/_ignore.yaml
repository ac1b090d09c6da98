- why: A session's slug is random.
  value: slug

- why: Heartbeats come by the clock.
  frame: {type: server.heartbeat}
