"""A file for each way to learn from unlabelled text."""
