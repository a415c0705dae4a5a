"""What an operator sees: logs, a health check and metrics."""
