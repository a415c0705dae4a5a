"""Altered copies of texts that should keep their labels."""
