"""From frames to what moves and what changes in each half second."""
