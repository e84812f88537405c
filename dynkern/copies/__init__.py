"""Footage that two files share: finding it, relating the files, and choosing the best."""
