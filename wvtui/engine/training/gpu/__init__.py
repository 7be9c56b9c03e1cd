"""Training on a GPU. `fused` holds the Triton kernels, and `plain` the same rules in torch."""
