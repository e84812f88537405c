"""Kernels on your own matrices, systems, graphs, polygons and sets. See docs/theory.md.

Import a module by name, as in `from dynkern.theory import graphs`.
"""

__all__ = [
    "features",
    "graphs",
    "matrices",
    "operators",
    "polygons",
    "rings",
    "sets",
    "sylvester",
    "systems",
    "transformers",
]
