"""Editable installs: what their wheel holds, and the rebuild that an import starts."""
