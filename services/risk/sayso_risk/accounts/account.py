from dataclasses import dataclass, field
from typing import Any, Literal

PAPER = "paper"  # The venue name of Sayso's own broker.

Mode = Literal["paper", "live"]


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    workspace_id: str
    user_id: str
    name: str
    mode: Mode
    venue: str
    limits: dict[str, Any]  # Only what its owner has set.
    settled_to: dict[str, int]
    sealed_credentials: str | None = field(repr=False)
    data: "Account | None" = None  # Whose venue prices this paper account.


@dataclass(frozen=True, slots=True)
class AccountLabel:
    """All of an account that may leave risk."""

    id: str
    name: str
    mode: Mode
    venue: str
    source: str
    simulated: bool
