"""What an editor needs to check a project's files as they are typed."""
