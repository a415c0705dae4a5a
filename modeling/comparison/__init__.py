"""Cross-validated learning curves of several methods. Light: the web imports it."""
