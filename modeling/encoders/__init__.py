"""Pretrained encoders. Importing the package or its catalogue loads no model."""
