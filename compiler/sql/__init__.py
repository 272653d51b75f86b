"""User SQL: parsing, locating and translating it."""
