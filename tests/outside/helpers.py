"""What the tests against an outside venue share."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.programs import eventually

# For tests that sit out one of risk's timeouts, which no database changes.
one_database = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)


def leg(side, quantity, symbol, **more):
    return {"side": side, "quantity": quantity, "symbol": symbol, **more}


def ticket(person, **action):
    """Ask for a manual ticket."""
    return person.post("/api/tickets", {"account_id": person.account_id, **action})


def act(person, **action):
    """Ask for a manual ticket and approve it; a refusal at either step is the answer."""
    answer = ticket(person, **action)
    return person.approve(answer["card"]) if answer["status"] == "waiting" else answer


def verdict(answer):
    return answer["code"] if answer["status"] == "refused" else answer["status"]


def statuses(card):
    return [step["order"] and step["order"]["status"] for step in card["steps"]]


def until_status(person, ticket_id, *wanted):
    """Reading a card asks the venue nothing, so what this waits for is risk's own work."""
    return eventually(lambda: statuses(card := person.get(f"/api/cards/{ticket_id}")) == list(wanted) and card)


def together(calls):
    """Start them all at the same moment, and return their results in order."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
