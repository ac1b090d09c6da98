"""`agentemu control`: the test kit over JSON lines, for any language. `docs/control.md` is its specification."""
