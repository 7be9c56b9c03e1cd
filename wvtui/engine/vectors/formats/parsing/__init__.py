"""The compiled parser. It has a folder of its own, since kernels are cached by their folder."""
