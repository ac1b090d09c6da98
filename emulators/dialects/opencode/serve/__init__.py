"""`opencode serve`: the HTTP routes, and the bus as an event stream."""
