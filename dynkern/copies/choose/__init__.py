"""Fourth stage: how the files relate to each other, and which of them to keep."""
