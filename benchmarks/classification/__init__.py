"""Learning curves of the classifier, beside those of its peers."""
