"""`opencode serve`: the HTTP routes and the event streams."""
