"""The `sayso` command: a client of the gateway, and the local launcher."""
