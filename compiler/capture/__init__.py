"""A job's change data capture, deduplication and added columns, lowered to queries for the ordinary writes."""
