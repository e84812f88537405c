"""What make_sample_clips.py draws."""
