"""What runs, follows and reads the real qwen."""
