"""What must hold of an account at the end of the fault run."""

from collections import Counter


def venue_status(order):
    return "partially_filled" if order.status == "open" and order.filled else order.status.value


def read_orders(trader):
    """From the cards, which ask the venue nothing: risk must have settled them by itself."""
    cards = [trader.person.get(f"/api/cards/{card['id']}") for card in trader.approved + trader.unapproved]
    return cards, {step["order_id"]: step["order"] for card in cards for step in card["steps"] if step["order"]}


def disagreements(trader):
    (cards, known), held = read_orders(trader), {order.id: order for order in trader.venue.orders}
    found = [f"{card['id']} is still being sent" for card in cards if card["state"] == "sending"]
    found += [f"{order_id} is at the venue but not in the ledger" for order_id in held.keys() - known.keys()]
    for order_id, order in known.items():
        ours, theirs = (order["status"], order["filled_quantity"]), held.get(order_id)
        allowed = [(venue_status(theirs), theirs.filled)] if theirs else [("unknown", 0), ("not_sent", 0)]
        if ours not in allowed:
            found.append(f"{order_id} is {ours}, but should be one of {allowed}")
    return found


def violations(trader):
    person, (_, known) = trader.person, read_orders(trader)
    arrivals = [pair for request in trader.venue.writes for pair in request.arguments[0].items()]
    found = [f"{each} was sent {n} times" for each, n in Counter(each for each, _ in arrivals).items() if n > 1]
    approved = {step["order_id"]: step["terms"] for card in trader.approved for step in card["steps"]}
    for order_id, terms in arrivals:
        shown, names = approved.get(order_id), ("side", "quantity", "order_type", "limit_price", "stop_price")
        if not shown or any(shown[name] != getattr(terms, name) for name in names):
            found.append(f"{order_id} was sent without an approval of its terms")

    rows = person.audit()
    results = {row["attempt_seq"] for row in rows if row["kind"] == "result"}
    attempts = [row for row in rows if row["kind"] == "attempt"]
    found += [f"audit row {row['seq']} has no result" for row in attempts if row["seq"] not in results]
    tried = Counter(each for row in attempts if row["action"] == "place_order" for each in row["detail"]["order_ids"])
    arrived = dict(arrivals)
    for order_id, order in known.items():
        if tried[order_id] != (order_id in arrived or order["status"] != "not_sent"):
            found.append(f"{order_id} is {order['status']}, with {tried[order_id]} attempt rows")
    if not (chain := person.get("/api/audit/verify"))["ok"]:
        found.append(chain["problem"])

    listed = {order["id"] for order in person.get(f"{person.account_path}/orders?limit=1000")["orders"]}
    found += [f"{order_id} is missing from the order book" for order_id in known.keys() - listed]
    journal = sum(fill["quantity"] for fill in person.call("get_trades")["result"]["trades"])
    if journal != (filled := sum(order.filled for order in trader.venue.orders)):
        found.append(f"the journal of {person.account_id} has {journal} filled, and the venue {filled}")
    return found + disagreements(trader)
