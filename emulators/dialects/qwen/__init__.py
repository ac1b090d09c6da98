"""Qwen Code, the npm package `@qwen-code/qwen-code`."""
