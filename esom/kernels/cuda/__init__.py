"""The kernels for NVIDIA GPUs. Only this package and its learner import CuPy."""
