"""Kernels on stored clips."""
