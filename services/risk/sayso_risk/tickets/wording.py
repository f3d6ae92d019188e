"""What people and models are told about a ticket. It is written from risk's record, never by a model."""

from sayso_core.money import figure, money
from sayso_risk.orders.order import WORKING, Order, Status
from sayso_risk.tickets.ticket import Answer, Check, State, TicketTerms
from sayso_venues.types import OrderTerms, Side, TimeInForce

CLOSED = {
    State.REJECTED: "Rejected by the user. Nothing was sent.",
    State.WITHDRAWN: "Withdrawn before it was approved. Nothing was sent.",
    State.EXPIRED: "Expired before it was approved. Nothing was sent.",
}


def describe(terms: OrderTerms) -> str:
    currency = terms.instrument.currency
    prices = [
        f"{name} {money(price, currency)}"
        for name, price in (("stop", terms.stop_price), ("limit", terms.limit_price))
        if price
    ]
    lasting = ", good till cancelled" if prices and terms.time_in_force is TimeInForce.GTC else ""
    return (
        f"{terms.side} {figure(terms.quantity)} {terms.instrument.symbol} at {', '.join(prices) or 'market'}{lasting}"
    )


def summary(ticket: TicketTerms) -> str:
    what = describe(ticket.terms)
    what = f"Cancel the order to {what}" if ticket.action == "cancel" else what[0].upper() + what[1:]
    return f"{what} on {ticket.account.name} ({ticket.account.mode.upper()})"


def refusal(checks: list[Check]) -> Answer | None:
    for check in checks:
        if not check.passed:
            text = f"Refused by the {check.name.lower()} check; nothing was sent. {check.detail}"
            return Answer(status="refused", code=check.code, text=text)
    return None


def closed(state: State) -> Answer:
    return Answer(status="refused", code=state.value, text=CLOSED[state])


def result(ticket: TicketTerms, order: Order) -> Answer:
    if ticket.action == "cancel":
        code = "" if order.status in WORKING or order.status is Status.CANCELLED else "too_late"
    else:
        code = "venue_rejected" if order.status is Status.REJECTED else ""
    return Answer(status="refused" if code else "done", code=code, text=outcome(ticket, order), order=order)


def outcome(ticket: TicketTerms, order: Order) -> str:
    text = f"{_standing(order)} {_label(ticket)}"
    if ticket.action == "place" or order.status is Status.CANCELLED:
        return text
    return ("The cancel is not confirmed. " if order.status in WORKING else "The cancel came too late. ") + text


def _label(ticket: TicketTerms) -> str:
    if ticket.account.mode == "live":
        return "LIVE account."
    return "Paper account, simulated prices." if ticket.account.simulated else "Paper account."


def _standing(order: Order) -> str:
    terms, what = order.terms, describe(order.terms)
    fills = "Nothing was filled."
    if order.filled_quantity and order.average_price:
        currency, verb = terms.instrument.currency, "Bought" if terms.side is Side.BUY else "Sold"
        fees = f", with {money(order.fees, currency)} in fees" if order.fees else ""
        price = money(order.average_price, currency)
        fills = f"{verb} {figure(order.filled_quantity)} {terms.instrument.symbol} at {price}{fees}."
    return {
        Status.SENDING: f"Sending the order to {what}.",
        Status.UNKNOWN: (
            f"Outcome unknown: the venue did not answer the order to {what}. Sayso is looking it up; do not send it"
            " again."
        ),
        Status.OPEN: f"Accepted, not filled yet: the order to {what} is working.",
        Status.PARTIALLY_FILLED: f"Partly filled. {fills} The other {figure(order.remaining)} are still working.",
        Status.FILLED: f"Filled. {fills}",
        Status.CANCELLED: f"Cancelled the order to {what}. {fills}",
        Status.REJECTED: f"The order to {what} was rejected. {order.reason} {fills}",
        Status.EXPIRED: f"The order to {what} expired. {fills}",
    }[order.status]
