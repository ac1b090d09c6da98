"""opencode's tools: what each asks permission for, what it does, and its words for how that went."""
