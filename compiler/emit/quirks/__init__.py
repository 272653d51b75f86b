"""Changes to SQL that keep its meaning, for an engine or a client that would misread it as written."""
