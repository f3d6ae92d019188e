"""Opens spoken sessions."""
