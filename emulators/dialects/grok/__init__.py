"""xAI's Grok Build: `grok -p` and `grok agent stdio`."""
