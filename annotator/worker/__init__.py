"""What the background jobs do: the only importer of the heavy parts of modeling."""
