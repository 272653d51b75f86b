"""A module for each command. Each has `register`, and imports the API only once it runs, to keep --help quick."""
