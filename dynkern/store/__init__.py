"""The store: a directory of immutable HDF5 segments. docs/store.md specifies the format."""
