"""The routes under `/api`. opencode plays their turns with other events, tools and rules than the rest."""
