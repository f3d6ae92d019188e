"""The `sayso` command: a client of the gateway, and the local launcher."""

__version__ = "0.1.0"
