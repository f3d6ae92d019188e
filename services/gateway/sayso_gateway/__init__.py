"""Knows who is asking: REST, event streams and the web app. Signs grants and approvals."""
