"""What the market does to an order. Whether the account can pay for a fill is the book's to say."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal

from sayso_venues.paper.history import History
from sayso_venues.paper.order import Order
from sayso_venues.types import Instrument, Quote, Side, VenueStatus


@dataclass(frozen=True, slots=True)
class Feed:
    """What one call knows of an instrument."""

    instrument: Instrument
    quote: Quote
    history: History

    def far_side(self, side: Side) -> Decimal:
        return self.quote.ask if side is Side.BUY else self.quote.bid


async def on_arrival(order: Order, feed: Feed) -> Order:
    """A new order: filled across the spread if it can be, else resting."""
    stop = order.stop_price
    if stop is None or order.side.sign * (feed.quote.last - stop) >= 0:
        order = replace(order, triggered=stop is not None)
        if order.accepts(price := feed.far_side(order.side)):
            return _filled(order, price, order.placed_at)
    low, high = await feed.history.range_of_minute(order.watch_from)
    return replace(order, seen_low=low, seen_high=high)


async def catch_up(order: Order, feed: Feed, now: datetime) -> Order:
    """A resting order after all that the market has done since it began to watch."""
    expiry = order.expires_at
    until = now if expiry is None else min(now, expiry - timedelta(microseconds=1))
    if min(feed.quote.at, until) > order.watch_from:
        order = await _follow(order, feed, until)
    if order.is_open and expiry is not None and now >= expiry:
        return replace(order, status=VenueStatus.EXPIRED, reason="The trading day ended.", closed_at=expiry)
    return order


async def _follow(order: Order, feed: Feed, until: datetime) -> Order:
    sign = order.side.sign
    if order.stop_price is not None and not order.triggered:
        touch = await feed.history.first_touch(order, order.stop_price, sign, until)
        if touch is None:
            return order
        order = replace(order, triggered=True, watch_from=touch.at, seen_low=touch.low, seen_high=touch.high)
        # Candles hold no bids or offers, so today's half spread stands in for that moment's.
        tick = feed.instrument.tick
        half_spread = round((feed.quote.ask - feed.quote.bid) / 2 / tick) * tick
        if order.accepts(price := max(tick, touch.price + sign * half_spread)):
            return _filled(order, price, touch.at)
    if order.limit_price is not None:
        touch = await feed.history.first_touch(order, order.limit_price, -sign, until)
        if touch is not None:
            return _filled(order, touch.price, touch.at)
    return order


def _filled(order: Order, price: Decimal, at: datetime) -> Order:
    return replace(order, status=VenueStatus.FILLED, fill_price=price, closed_at=at)
