"""A job's change data capture, deduplication and added columns, lowered to queries for the ordinary writes."""

# In their translation for an engine whose script lists columns as it runs, a call of this stands for `* EXCEPT`.
OTHER_COLUMNS = "SQLASSAY_OTHER_COLUMNS"
