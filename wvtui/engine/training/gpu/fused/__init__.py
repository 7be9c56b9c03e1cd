"""Triton kernels. Each program works through its examples one by one."""
