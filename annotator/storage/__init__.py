"""Django storages for uploads, models and vectors: a folder, or an S3 bucket.

A file is written before the row that names it, and deleted after that row.
"""
