"""What all the CLIs do alike. Nothing here knows which one it serves."""
