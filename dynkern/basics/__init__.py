"""What every room uses: errors and their wording, limits, safe files, progress, and arrays."""
