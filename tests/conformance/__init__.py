"""Cases that every engine must agree on. They are data, so that a slow engine can run them all in one script."""
