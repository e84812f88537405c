"""One file a command: its options, one call, its output. No numerical library loads here."""
