"""Kernels between dynamical systems: linear, in discrete or continuous time, and nonlinear."""

from dynkern.theory.systems._angles import martin_distance, subspace_angles, subspace_kernel
from dynkern.theory.systems._cepstra import PoleZero, cepstral_distance, cepstral_kernel
from dynkern.theory.systems._compounds import compound_kernel, determinant_kernel, fredholm_kernel
from dynkern.theory.systems._coordinates import change_coordinates
from dynkern.theory.systems._expected import expected_determinant_kernel
from dynkern.theory.systems._nonlinear import FeatureSystem, linearize, nonlinear_kernel
from dynkern.theory.systems._system import System
from dynkern.theory.systems._trace import dirac_kernel, initial_kernel, trace_kernel

__all__ = [
    "FeatureSystem",
    "PoleZero",
    "System",
    "cepstral_distance",
    "cepstral_kernel",
    "change_coordinates",
    "compound_kernel",
    "determinant_kernel",
    "dirac_kernel",
    "expected_determinant_kernel",
    "fredholm_kernel",
    "initial_kernel",
    "linearize",
    "martin_distance",
    "nonlinear_kernel",
    "subspace_angles",
    "subspace_kernel",
    "trace_kernel",
]
