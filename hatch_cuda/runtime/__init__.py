"""What is copied into every built module. It needs only the standard library and torch."""
