"""`--input-format stream-json`: prompts and control requests on stdin."""
