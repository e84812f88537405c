"""Timelines of events, as a figure or as a page."""
