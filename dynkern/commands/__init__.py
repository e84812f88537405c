"""The commands. Each reads its options, makes one call and prints the result.

No numerical library is imported here, so that `--help` answers at once.
"""
