"""The adapters of hatch_cuda_swaps.table.

Each changes functions and methods of a module that has just been imported. The module's classes and
their parameters stay its own, so checkpoints and pickles do not change.
"""
