"""Generated C++ and Python for declared operators."""
