"""From a plan to binaries: flags, build.ninja, running it, and reading its errors."""
