"""What is usual for a camera, and the baseline file that remembers it."""
