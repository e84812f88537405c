"""The store: immutable HDF5 segments, on disk or in memory. docs/store.md specifies the format."""
