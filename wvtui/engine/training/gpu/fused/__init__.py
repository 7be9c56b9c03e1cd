"""Triton kernels. Each program is one lane, and works through its examples one by one."""
