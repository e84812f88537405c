"""Third stage: a second look at the files themselves, which says what only one of them has."""
