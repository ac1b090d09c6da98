"""What dialects are built with: flags, settings, commands, file edits, hooks, the sandbox and the Node host."""
