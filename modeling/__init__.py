"""Text and arrays in, arrays out. Nothing here imports Django."""
