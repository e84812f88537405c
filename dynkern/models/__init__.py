"""Models of a clip, fitted from arrays."""
