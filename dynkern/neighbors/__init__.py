"""Each clip's nearest clips: exactly, or through a shortlist."""
