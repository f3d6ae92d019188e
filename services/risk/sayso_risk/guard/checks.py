"""The guard: pure checks, in order. Each returns why it refuses, or None."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from sayso_core.money import figure, money
from sayso_risk.controls.limits import KillSwitch
from sayso_risk.guard.facts import Facts
from sayso_risk.orders.order import Status
from sayso_risk.tickets.ticket import Check, TicketTerms
from sayso_venues.types import Kind, OrderType

WHERE = "A person can change this under Settings → Trading."

Rule = Callable[[TicketTerms, Facts], str | None]


@dataclass(frozen=True)
class Entry:
    name: str
    rule: Rule
    exits: bool  # Whether it also applies to an order that only shrinks a position.
    cancels: bool


GUARD: list[Entry] = []


def check(name: str, *, exits: bool = False, cancels: bool = False) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        GUARD.append(Entry(name, rule, exits, cancels))
        return rule

    return register


def judge(ticket: TicketTerms, facts: Facts) -> list[Check]:
    """Run every check that applies. The first to fail is the reason for a refusal."""
    verdicts = []
    for entry in GUARD:
        if entry.cancels if ticket.action == "cancel" else entry.exits or not facts.is_exit:
            refusal = entry.rule(ticket, facts)
            verdicts.append(Check(code=entry.rule.__name__, name=entry.name, passed=not refusal, detail=refusal or ""))
    return verdicts


@check("Trading switch", exits=True, cancels=True)
def trading_switch(ticket: TicketTerms, facts: Facts) -> str | None:
    if ticket.origin.is_model and not facts.switches.trading_enabled:
        return f"The trading switch is off, so a model cannot propose orders. {WHERE}"
    return None


@check("Kill switch", exits=True)
def kill_switch(ticket: TicketTerms, facts: Facts) -> str | None:
    state = facts.switches.kill_switch
    if state is KillSwitch.HALTED:
        return f"The kill switch has halted all orders; only cancels go through. {WHERE}"
    if state is KillSwitch.EXITS_ONLY and not facts.is_exit:
        return f"The kill switch allows only orders that shrink a position. {WHERE}"
    return None


@check("Account mode", exits=True, cancels=True)
def account_mode(ticket: TicketTerms, facts: Facts) -> str | None:
    if ticket.account.mode != facts.account.mode:
        return f"The account went from {ticket.account.mode} to {facts.account.mode} after this ticket. Ask again."
    return None


@check("Instrument", exits=True)
def instrument(ticket: TicketTerms, facts: Facts) -> str | None:
    terms, spec = facts.terms, facts.terms.instrument
    if not spec.tradable:
        return f"{spec.symbol} ({spec.name}) is quoted but cannot be traded."
    if terms.quantity % spec.lot:
        return f"{spec.symbol} trades in multiples of {figure(spec.lot)}, and {figure(terms.quantity)} is not one."
    for price in (terms.limit_price, terms.stop_price):
        if price and (over := price % spec.tick):
            nearest = " or ".join(figure(each) for each in (price - over, price - over + spec.tick) if each)
            return f"{spec.symbol} is priced in steps of {figure(spec.tick)}. Use {nearest}, not {figure(price)}."
    return None


@check("Duplicate", exits=True)
def duplicate(ticket: TicketTerms, facts: Facts) -> str | None:
    seconds = facts.account.limits.duplicate_window_seconds
    since = facts.now - timedelta(seconds=seconds)
    for order in facts.orders:
        if order.terms == facts.terms and order.created_at > since and order.status is not Status.REJECTED:
            return f"The same order was sent less than {seconds} seconds ago. If you mean it, wait and ask again."
    return None


@check("Price band", exits=True)
def price_band(ticket: TicketTerms, facts: Facts) -> str | None:
    terms, quote = facts.terms, facts.quote
    if quote is None:
        return None  # A dead feed must not trap anyone in a position; new risk is refused by the next check.
    percent = facts.account.limits.price_band_percent

    def beyond(gap: Decimal, base: Decimal) -> bool:
        return gap > max(base * percent / 100, 5 * terms.instrument.tick)

    if terms.stop_price and terms.side.sign * (terms.stop_price - quote.last) <= 0:
        return (
            f"A {terms.side} stop at {figure(terms.stop_price)} would trigger at once, with the market at"
            f" {figure(quote.last)}. Move it, or use a market order."
        )
    base, name = (terms.stop_price, "stop") if terms.stop_price else (quote.last, "market")
    if terms.limit_price and beyond(gap := terms.side.sign * (terms.limit_price - base), base):
        return (
            f"The limit of {figure(terms.limit_price)} is {gap / base:.1%} through the {name} at {figure(base)}; the"
            f" price band is {figure(percent)}%. {WHERE}"
        )
    market = terms.order_type is OrderType.MARKET
    if market and ticket.price and facts.price and beyond(gap := abs(facts.price - ticket.price), ticket.price):
        return (
            f"The price has moved {gap / ticket.price:.1%} since the ticket, past the band of {figure(percent)}%."
            " Ask again at the new price."
        )
    return None


@check("Fresh quote")
def fresh_quote(ticket: TicketTerms, facts: Facts) -> str | None:
    if facts.quote is None:
        return f"There is no fresh price for {facts.terms.instrument.symbol}. Try again when the feed is back."
    return None


@check("Quantity")
def quantity(ticket: TicketTerms, facts: Facts) -> str | None:
    asked, most = facts.terms.quantity, facts.account.limits.max_quantity
    if asked > most and facts.terms.instrument.kind is not Kind.CRYPTO:
        return f"The quantity of {figure(asked)} is over the limit of {figure(most)} for one order. {WHERE}"
    return None


@check("Order value")
def order_value(ticket: TicketTerms, facts: Facts) -> str | None:
    currency = facts.terms.instrument.currency
    most = facts.account.limits.max_order_value.get(currency)
    if most is None:
        return f"This account has no order value limit in {currency}, so it takes no new orders in it. {WHERE}"
    if facts.price is None:
        return "The order cannot be valued without a price."
    if (value := facts.terms.quantity * facts.price) > most:
        return f"The order's value of {money(value, currency)} is over the limit of {money(most, currency)}. {WHERE}"
    return None


@check("Funds")
def funds(ticket: TicketTerms, facts: Facts) -> str | None:
    if facts.available is None or facts.price is None:
        return "The account's funds or the price could not be read, so no new risk is taken. Try again."
    currency = facts.terms.instrument.currency
    if (needed := facts.opening * facts.price) > facts.available:
        return (
            f"The order needs {money(needed, currency)}, and {money(max(facts.available, Decimal(0)), currency)} is"
            " available. Make it smaller, or free some funds."
        )
    return None
