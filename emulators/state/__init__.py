"""The state folder, which every process of a run shares: its journal and its counts."""
