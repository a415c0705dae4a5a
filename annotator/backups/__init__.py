"""A whole installation as one zip: its database as a SQLite file, and its files.

The format is the same from either database, so a backup also moves an installation
from one to the other. An older release's backup is migrated as it is restored.
"""
