"""What a journal says: transcripts, verdicts and snapshots."""
