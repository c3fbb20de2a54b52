"""`[tool.cuda-kernels]`: its model, its parser, and the files that it names."""
