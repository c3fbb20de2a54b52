"""Lean headers: each source is compiled against only those of torch's declarations that it reaches.

`split` cuts torch's headers into declarations, `index` writes copies in which each declaration
has a switch, and `reach` finds the switches that a source needs. `compiler.survey` sets them.
"""
