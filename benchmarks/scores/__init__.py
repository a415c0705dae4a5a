"""Whether the dashboard's intervals, forecasts and thresholds hold."""
