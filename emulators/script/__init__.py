"""Scripts: the schema and compiler (cold), the compiled plan and its matching (hot)."""
