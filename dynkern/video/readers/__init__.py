"""One reader for each kind of source, all behind the contract in `base.py`."""
