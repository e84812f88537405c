"""What distances tell: maps, neighbours, clusters, outliers and classes."""
