"""The model APIs that the stub serves. Each module has a `Reply` that writes one model message."""
