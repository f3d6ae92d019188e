"""A simulated market in which price is a pure function of instrument and time."""

from sayso_venues.demo.market import DemoMarket

__all__ = ["DemoMarket"]
