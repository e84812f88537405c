"""Kernels between graphs, from walks on them, and between one graph's vertices, from diffusion."""

from dynkern.theory.graphs._graph import Graph, diffusion_kernel
from dynkern.theory.graphs._walks import geometric_kernel, marginalized_kernel, random_walk_kernel

__all__ = [
    "Graph",
    "diffusion_kernel",
    "geometric_kernel",
    "marginalized_kernel",
    "random_walk_kernel",
]
