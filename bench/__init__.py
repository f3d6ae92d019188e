"""The chat speed benchmark (see README.md)."""
