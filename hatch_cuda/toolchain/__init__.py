"""nvcc and gcc: lock files, choosing among them, and installing."""
