"""The default that the command line shows, which it reads without NumPy."""

PATIENCE = 120.0  # seconds without a frame, after which a decoder counts as hung
