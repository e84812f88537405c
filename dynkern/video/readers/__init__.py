"""Decoders behind one contract, `base.Reader`. Each is imported only when a file needs it."""
