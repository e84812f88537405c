"""From a query to its hits: clips that move like it, and copies of its footage."""
