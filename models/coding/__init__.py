"""Cargo and owner text to standard codes."""
