"""Running a kernel over many pairs: in tiles, under a memory budget, here or on a cluster."""
