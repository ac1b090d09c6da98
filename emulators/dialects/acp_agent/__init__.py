"""A neutral agent of the Agent Client Protocol. The protocol is its specification: there is no real CLI."""
