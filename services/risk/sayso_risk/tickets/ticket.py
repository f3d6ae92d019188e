"""A ticket: terms that never change, and a state that moves only along listed steps."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

from sayso_core.grants import Origin
from sayso_risk.accounts.store import Mode
from sayso_risk.orders.order import Order
from sayso_venues.types import OrderTerms

LIFETIME = timedelta(minutes=5)


class State(StrEnum):
    WAITING = "waiting"
    SENDING = "sending"  # Approved, with no result yet.
    APPROVED = "approved"
    REFUSED = "refused"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"


MOVES = {
    State.WAITING: {State.SENDING, State.REFUSED, State.REJECTED, State.WITHDRAWN, State.EXPIRED},
    State.SENDING: {State.APPROVED},
}


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class TicketAccount(Frozen):
    id: str
    name: str
    mode: Mode
    source: str
    simulated: bool


class TicketTerms(Frozen):
    """Stored as JSON text, which is at once what is shown, what is signed and what is sent."""

    id: str
    workspace_id: str
    user_id: str
    origin: Origin
    action: Literal["place", "cancel"]
    account: TicketAccount
    order_id: str  # The order to make, or to cancel.
    terms: OrderTerms
    price: Decimal | None
    position_before: Decimal | None
    created_at: datetime
    expires_at: datetime


class Check(Frozen):
    code: str
    name: str
    passed: bool
    detail: str


class Answer(Frozen):
    status: Literal["done", "refused"]
    code: str = ""
    text: str
    order: Order | None = None


@dataclass(frozen=True, slots=True)
class Ticket:
    terms: TicketTerms
    signed: str
    state: State
    checks: list[Check]
    answer: Answer | None
    deadline: datetime  # While it waits, for an approval; while it is sent, for a result.
    run_id: str | None
    traceparent: str


def digest(signed: str) -> str:
    return hashlib.sha256(signed.encode()).hexdigest()
