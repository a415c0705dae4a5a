"""The classifiers that a project can choose in place of the default."""
