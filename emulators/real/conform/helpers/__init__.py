"""The programs that scenarios give a CLI to run. Each is one file that needs only the standard library."""
