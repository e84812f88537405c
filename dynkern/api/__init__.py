"""`Collection`, one file for each of its questions, and the public functions."""
