"""The Bhattacharyya kernel between sets of vectors, through Gaussians fitted to them."""

from dynkern.theory.sets._bhattacharyya import (
    bhattacharyya_divergence,
    bhattacharyya_kernel,
    hellinger_distance,
)
from dynkern.theory.sets._gaussians import FeatureGaussian, Gaussian
from dynkern.theory.sets._images import image_bag

__all__ = [
    "FeatureGaussian",
    "Gaussian",
    "bhattacharyya_divergence",
    "bhattacharyya_kernel",
    "hellinger_distance",
    "image_bag",
]
