"""The arithmetic of what orders could do to positions. It assumes the worst order of fills."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal

from sayso_core.money import ZERO
from sayso_venues.types import Instrument, Key, Kind, OrderTerms, Quote, Right, Side

NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Commitment:
    """A quantity that may yet be bought or sold."""

    group: str  # Of those in one group and on one side, only one can fill.
    instrument: Instrument
    side: Side
    quantity: Decimal
    unit_value: Decimal = ZERO


def is_margined(instrument: Instrument, side: Side) -> bool:
    """Whether opening on this side ties up margin, and not a price."""
    return instrument.kind is Kind.FUTURE or (instrument.kind is Kind.OPTION and side is Side.SELL)


def expected_price(terms: OrderTerms, quote: Quote | None) -> Decimal | None:
    """The most per unit that the order puts at stake."""
    if terms.stop_price:
        return max(terms.stop_price, terms.limit_price or ZERO)
    if quote is None:
        return terms.limit_price
    if terms.side is Side.BUY:
        return terms.limit_price or quote.ask + (terms.trail or ZERO)
    return max(terms.limit_price or ZERO, quote.bid)  # A sell below the market still trades at the market.


def one_per_group(commitments: Iterable[Commitment]) -> list[Commitment]:
    kept: dict[tuple[str, Side], Commitment] = {}
    for each in commitments:
        other = kept.get((each.group, each.side), each)
        worst = replace(
            each, quantity=max(each.quantity, other.quantity), unit_value=max(each.unit_value, other.unit_value)
        )
        kept[each.group, each.side] = worst
    return list(kept.values())


def openings(positions: Mapping[Key, Decimal], commitments: Sequence[Commitment]) -> list[Decimal]:
    """How much of each would add risk. The earlier ones have first claim on closing a position."""
    claimed: defaultdict[tuple[Key, Side], Decimal] = defaultdict(Decimal)
    found = []
    for each in commitments:
        key = each.instrument.key
        closable = max(-each.side.sign * positions.get(key, ZERO) - claimed[key, each.side], ZERO)
        claimed[key, each.side] += each.quantity
        found.append(max(each.quantity - closable, ZERO))
    return found


def opening_value(positions: Mapping[Key, Decimal], commitments: Sequence[Commitment], currency: str) -> Decimal:
    """What the commitments could add. Buys and sells of one instrument offset, so its larger side counts."""
    sides: defaultdict[Key, defaultdict[Side, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for each, opening in zip(commitments, openings(positions, commitments), strict=True):
        if each.instrument.currency == currency:
            sides[each.instrument.key][each.side] += opening * each.unit_value
    return sum((max(values.values()) for values in sides.values()), ZERO)


def naked_options(
    held: Mapping[Instrument, Decimal], sure: Iterable[Commitment], possible: Iterable[Commitment]
) -> dict[Instrument, Decimal]:
    """The quantity of each short option that has no cover, if `sure` fills and only the harmful part of `possible`."""
    known = {instrument.key: instrument for instrument in held}
    least = defaultdict(Decimal, {instrument.key: quantity for instrument, quantity in held.items()})
    most = least.copy()
    for certain, commitments in ((True, sure), (False, possible)):
        for each in commitments:
            key, change = each.instrument.key, each.side.sign * each.quantity
            known.setdefault(key, each.instrument)
            least[key] += change if certain else min(change, ZERO)
            most[key] += change if certain else max(change, ZERO)

    naked, used = {}, defaultdict[tuple[Key, Right | None], Decimal](Decimal)
    shorts = [each for each in known.values() if each.kind is Kind.OPTION and least[each.key] < 0]
    # The latest first: whatever covers it could also cover the earlier ones, but not the reverse.
    for short in sorted(shorts, key=lambda each: each.expiry or NEVER, reverse=True):
        units = -least[short.key] * short.multiplier
        for cover in known.values():
            if _can_cover(cover, short):
                # A put is covered by a long put or by a short in the underlying.
                quantity = -most[cover.key] if short.right is Right.PUT and cover.right is None else least[cover.key]
                taken = min(units, max(quantity * cover.multiplier - used[cover.key, short.right], ZERO))
                used[cover.key, short.right] += taken
                units -= taken
        if units:
            naked[short] = units / short.multiplier
    return naked


def _can_cover(cover: Instrument, short: Instrument) -> bool:
    same_market = (cover.underlying or cover.symbol, cover.currency) == (short.underlying, short.currency)
    return same_market and cover.right in (None, short.right) and (cover.expiry or NEVER) >= (short.expiry or NEVER)
