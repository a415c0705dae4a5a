"""A file for each way to read and embed a text."""
