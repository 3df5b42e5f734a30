"""The reading of a table of predictions: which column is which, and why."""
