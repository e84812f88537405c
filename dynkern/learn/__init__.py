"""What distances tell: maps, clusters, outliers, classes and scores."""
