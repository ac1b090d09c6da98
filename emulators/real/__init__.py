"""The real CLIs: the model stub, `conform`, `record` and `import`."""
