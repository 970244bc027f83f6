"""The methods that turn speech into statistics, and statistics into a score."""
