"""Scripts: the schema and the compiler, and the plan and its matching, which are on the start-up path."""
