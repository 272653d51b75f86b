"""Reports, faults and progress, for people to read."""
