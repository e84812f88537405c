"""Likely copies from a sample of each file: sample, then match moments, then group."""
