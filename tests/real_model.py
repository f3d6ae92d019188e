"""The main journey in a browser, with a real language model. It is not part of the test suite.

    .venv/bin/python -m tests.real_model http://127.0.0.1:8080/v1 my-model

It prints what the model did at each step, and fails if the journey breaks or Sayso's record is wrong.
"""

import argparse
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.journey import Visitor, chromium
from tests.support.person import Turn
from tests.support.programs import need
from tests.support.stack import PASSWORD, Stack


def report(owner):
    """Print the latest turn as the server stored it."""
    thread = owner.get("/api/conversations")["conversations"][0]["id"]
    stored = owner.get(f"/api/conversations/{thread}")["turns"][-1]
    turn = Turn(thread, stored["run_id"], stored["events"])
    for start, arguments, result in zip(
        turn.of("TOOL_CALL_START"), turn.of("TOOL_CALL_ARGS"), turn.results, strict=True
    ):
        print(f"  called {start['toolCallName']} {arguments['delta']}\n  got    {result}")
    tokens = [used["inputTokens"] for used in turn.custom("sayso.usage")]
    print(f"  said   {turn.text!r}\n  ended  {turn.ending}; input tokens by step: {tokens}", flush=True)


def converse(visitor, owner, question, decision=None):
    print(f"> {question}", flush=True)
    started = time.monotonic()
    turn = visitor.ask(question)
    cards = owner.get("/api/cards")["cards"]
    if cards:
        print(f"  ticket {cards[0]['summary']}: {decision or 'Reject'}")
        visitor.decide(visitor.ticket(turn), decision or "Reject")
    visitor.wait_for_end(turn)
    report(owner)
    print(f"  took   {time.monotonic() - started:.0f} s")
    return turn, cards


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url", help="of an OpenAI-compatible server")
    parser.add_argument("model")
    parser.add_argument("--screenshot", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder)) as stack, chromium(need("chromium")) as browser:
        page, owner = browser.new_page(viewport={"width": 1440, "height": 1400}), stack.owner
        visitor = Visitor(page, stack.url, patience=600)
        visitor.become_owner(stack.sign_in_link, "owner@example.com", PASSWORD)
        visitor.test_model(visitor.register_model(args.model, args.base_url))
        print("The model passed its test.", flush=True)
        visitor.turn_trading_on()
        visitor.open("/agent")

        converse(visitor, owner, "What is AAPL trading at?")
        turn, cards = converse(visitor, owner, "Buy 5 shares of AAPL at market.", "Approve")
        assert cards, "The model proposed no order."
        expect(visitor.ticket(turn)).to_contain_text("Filled. Bought 5 AAPL")
        converse(visitor, owner, "What do I hold?")
        converse(visitor, owner, "Buy 50000 shares of TSLA.")
        if args.screenshot:
            page.screenshot(path=args.screenshot)
        assert [(order["symbol"], order["quantity"]) for order in owner.orders()] == [("AAPL", 5)]
        assert owner.get("/api/audit/verify")["ok"]
        print("One order was sent, the one approved, and the audit chain verifies.")


if __name__ == "__main__":
    main()
