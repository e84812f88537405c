"""Last stage: moving needless copies aside, in a way that can always be undone."""
