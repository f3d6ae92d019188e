"""Everything that the guard may know of a ticket. The checks read nothing else: no clock, database or venue."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from functools import cached_property

from sayso_core.money import ZERO
from sayso_risk.guard.exposure import Commitment, expected_price, is_margined, naked_options, one_per_group, openings
from sayso_risk.guard.standing import Basket, Standing
from sayso_risk.mandates.mandate import Mandate
from sayso_risk.orders.order import Order
from sayso_risk.tickets.ticket import Step, TicketTerms
from sayso_venues.types import Capabilities, Instrument, Kind, OrderTerms, OrderType, Product, Quote, Side, TimeInForce

MAX_QUOTE_AGE = timedelta(seconds=30)


@dataclass(frozen=True)
class Facts:
    ticket: TicketTerms
    account: Standing
    capabilities: Capabilities
    mandate: Mandate | None = None

    @cached_property
    def steps(self) -> list[Step]:
        """Those that place or modify. A modify is judged as the order that it would become."""
        return [step for step in self.ticket.steps if step.action != "cancel"]

    @cached_property
    def orders(self) -> dict[str, Order]:
        return {order.id: order for order in self.account.orders}

    def quote(self, instrument: Instrument) -> Quote | None:
        """A fresh one or, while the market is closed, the last close."""
        quote = self.account.snapshot.quotes.get(instrument.key)
        return quote if quote and (not quote.market_open or self.account.now - quote.at <= MAX_QUOTE_AGE) else None

    def price(self, step: Step) -> Decimal | None:
        return expected_price(step.terms, self.quote(step.terms.instrument))

    @cached_property
    def others(self) -> list[Commitment]:
        """The account's other commitments: not those that this ticket cancels first, or modifies."""
        touched = (self.orders.get(step.order_id) for step in self.ticket.steps)
        return self.account.commitments(
            without={order.group or order.id for order in touched if order and not order.is_dormant}
        )

    @cached_property
    def _sizes(self) -> list[Commitment]:
        found = []
        for step in self.steps:
            terms, order = step.terms, self.orders.get(step.order_id)
            if not (order.is_dormant if order else step.is_bracket_exit):
                rest = terms.quantity - (order.filled_quantity if order else ZERO)
                # A margined leg's value is not its price; `own` fills it in.
                unit = ZERO if is_margined(terms.instrument, terms.side) else self._cost(step)
                found.append(Commitment(step.group or step.order_id, terms.instrument, terms.side, rest, unit))
        return one_per_group(found)

    @cached_property
    def openings(self) -> list[Decimal]:
        """How much of each of `own` would add risk, if every other order filled first."""
        return openings(self.account.positions, [*self.others, *self._sizes])[len(self.others) :]

    @cached_property
    def own(self) -> list[Commitment]:
        """What this ticket commits the account to."""
        return [
            replace(each, unit_value=self._unit(each.instrument, each.side, each.unit_value)) for each in self._sizes
        ]

    @cached_property
    def uncovered(self) -> dict[Instrument, Decimal]:
        """The short options that this ticket would leave with less cover than they have now."""
        # Legs that others wait for are sure to have filled by then; the rest may not fill, and so cover nothing.
        awaited = {self.ticket.steps[index].order_id for step in self.steps for index in step.after}
        sure = [each for each in self._sizes if each.group in awaited]
        possible = [*self.others, *(each for each in self._sizes if each not in sure)]
        before = naked_options(self.account.held, [], self.account.commitments())
        after = naked_options(self.account.held, sure, possible)
        return {short: quantity for short, quantity in after.items() if _alike(after, short) > _alike(before, short)}

    @property
    def is_exit(self) -> bool:
        return not any(self.openings) and not self.uncovered

    @cached_property
    def currencies(self) -> list[str]:
        return sorted({step.terms.instrument.currency for step in self.steps})

    def margin_basket(self, currency: str) -> Basket:
        """What to ask the venue's margin for: the opening futures and options, and shorts that lose their cover."""
        legs: dict[tuple[Instrument, Side], Decimal] = {}
        for each, opening in zip(self._sizes, self.openings, strict=True):
            if opening and each.instrument.kind in (Kind.FUTURE, Kind.OPTION):
                legs[each.instrument, each.side] = legs.get((each.instrument, each.side), ZERO) + opening
        legs = {(short, Side.SELL): quantity for short, quantity in self.uncovered.items()} | legs
        basket = tuple(
            OrderTerms(instrument, side, quantity, OrderType.MARKET, TimeInForce.DAY, product=Product.CARRY)
            for (instrument, side), quantity in legs.items()
            if instrument.currency == currency
        )
        return basket if any(is_margined(terms.instrument, terms.side) for terms in basket) else ()

    def margin(self, currency: str) -> Decimal | None:
        basket = self.margin_basket(currency)
        return self.account.snapshot.margins.get(basket) if basket else ZERO

    def value(self, currency: str) -> Decimal | None:
        """Notional for cash products, premium for bought options, and margin for the rest."""
        return self._with_margin(currency, [each.quantity for each in self._sizes])

    def needed(self, currency: str) -> Decimal | None:
        """The part of the value that adds risk."""
        return self._with_margin(currency, self.openings)

    def unit_value(self, step: Step) -> Decimal:
        return self._unit(step.terms.instrument, step.terms.side, self._cost(step))

    def _cost(self, step: Step) -> Decimal:
        return (self.price(step) or ZERO) * step.terms.instrument.multiplier

    def _unit(self, instrument: Instrument, side: Side, cost: Decimal) -> Decimal:
        """A unit's price or, if it is margined, an equal share of the basket's margin."""
        if not is_margined(instrument, side):
            return cost
        units = sum(t.quantity for t in self.margin_basket(instrument.currency) if is_margined(t.instrument, t.side))
        return (self.margin(instrument.currency) or ZERO) / units if units else ZERO

    def _with_margin(self, currency: str, quantities: list[Decimal]) -> Decimal | None:
        margin = self.margin(currency)
        if margin is None or any(self.price(step) is None for step in self.steps):
            return None
        pairs = zip(self._sizes, quantities, strict=True)
        return sum(
            (each.unit_value * quantity for each, quantity in pairs if each.instrument.currency == currency), margin
        )


def _alike(naked: dict[Instrument, Decimal], short: Instrument) -> Decimal:
    """The naked quantity with the same underlying and right, among which cover can move."""
    same = (
        quantity for each, quantity in naked.items() if (each.underlying, each.right) == (short.underlying, short.right)
    )
    return sum(same, ZERO)
