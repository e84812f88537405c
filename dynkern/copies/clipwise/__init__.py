"""Copy detection on the tracks of single clips."""
