"""Brokers and market data behind one protocol."""
