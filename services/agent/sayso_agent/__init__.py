"""Conversations, the model registry and the model loop."""
