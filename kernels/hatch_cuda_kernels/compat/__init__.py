"""The operators under the import shapes of the projects that they come from."""
