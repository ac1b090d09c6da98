"""The `agentemu` command."""
