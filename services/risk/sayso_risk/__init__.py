"""Tickets, the guard, orders and the audit trail. The only process that talks to a broker."""
