"""A broker that fills orders against any market data and keeps its books in SQL."""

from sayso_venues.paper.broker import PaperBroker

__all__ = ["PaperBroker"]
