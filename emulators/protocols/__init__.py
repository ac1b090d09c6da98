"""JSON-RPC, ACP, MCP and JSON Schema. Nothing here knows a CLI."""
