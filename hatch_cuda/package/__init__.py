"""From binaries to the files of a wheel: audit, manifest, tags."""
