"""Holds a bot's ticket to its mandate. Pure, like the rest of the guard."""

from collections.abc import Iterator
from decimal import Decimal

from sayso_core.grants import Origin
from sayso_core.money import ZERO, money
from sayso_risk.guard.exposure import one_per_group, opening_value, openings
from sayso_risk.guard.facts import Facts
from sayso_risk.guard.standing import commitment
from sayso_risk.mandates.mandate import Mandate

ACTIONS = ("place", "basket", "modify", "cancel")


def breaches(facts: Facts) -> Iterator[str]:
    mandate, ticket = facts.mandate, facts.ticket
    if mandate is None:
        if ticket.origin is Origin.BOT:
            yield "A bot can act only under a mandate."
        return
    if (state := mandate.state(facts.account.now)) != "armed":
        yield f"The mandate is {state}. A person must sign a new one."
    if (mandate.account_id, mandate.mode) != (ticket.account.id, facts.account.mode):
        yield "The mandate was signed for another account or mode. A person must sign a new one."
    if ticket.action not in ACTIONS:
        yield f"A mandate does not cover {ticket.action}."
    for step in ticket.steps:
        order = facts.orders.get(step.order_id)
        if step.action != "place" and not (order and order.mandate_id == mandate.id):
            yield "A bot can change or cancel only its own orders."
        if step.terms.instrument.key not in {each.key for each in mandate.terms.instruments}:
            yield f"{step.terms.instrument.symbol} is not in the mandate."
    yield from _amounts(facts, mandate)


def _amounts(facts: Facts, mandate: Mandate) -> Iterator[str]:
    terms, groups = mandate.terms, {each.group for each in facts.own}
    working = one_per_group(
        commitment(order, order.remaining)
        for order in facts.account.orders
        if order.mandate_id == mandate.id
        and order.remaining
        and not order.is_dormant
        and (order.group or order.id) not in groups
    )
    everything = [*working, *facts.own]
    opened = openings(mandate.positions, everything)
    # If the bot and the account disagree on what an order closes, it would trade against someone else's position.
    if opened[len(working) :] != facts.openings:
        yield "A bot can trade only its own positions, and this order would reach past them."
    if facts.is_exit:
        return
    for each, opening in zip(facts.own, facts.openings, strict=True):
        if opening and each.side not in terms.sides:
            yield f"The mandate does not let the bot open a position by a {each.side}."
    value, pnl = facts.value(terms.currency), _day_pnl(facts, mandate)
    if value is None or pnl is None:
        yield "The order or the bot's positions could not be valued, so the mandate cannot be checked."
        return
    used = mandate.tied_up + opening_value(mandate.positions, everything, terms.currency)
    for what, amount, most in (("trade", value, terms.max_per_trade), ("budget in use", used, terms.budget)):
        if amount > most:
            yield (
                f"The {what} would be {money(round(amount, 2), terms.currency)}; the mandate allows"
                f" {money(most, terms.currency)}."
            )
    held = {*mandate.positions, *(each.instrument.key for each, part in zip(everything, opened, strict=True) if part)}
    if len(held) > terms.max_open_positions:
        yield f"The bot would have {len(held)} open positions; the mandate allows {terms.max_open_positions}."
    if -pnl >= terms.max_daily_loss:
        yield (
            f"The bot has lost {money(round(-pnl, 2), terms.currency)} today; the mandate stops it at"
            f" {money(terms.max_daily_loss, terms.currency)}."
        )


def _day_pnl(facts: Facts, mandate: Mandate) -> Decimal | None:
    """Realised today, less any open loss. An open profit hides nothing."""
    holdings = facts.account.snapshot.holdings
    prices = {position.instrument.key: position.last for position in holdings.positions} if holdings else {}
    if not mandate.positions.keys() <= prices.keys():
        return None
    open_pnl = sum((stake.trade.unrealised(prices[stake.trade.instrument.key]) for stake in mandate.stakes), ZERO)
    return mandate.realised_on(facts.account.now) + min(open_pnl, ZERO)
