from dataclasses import dataclass

from sayso_core.db import Database
from sayso_core.due import DueWork
from sayso_core.grants import Verifier
from sayso_risk.venues import Venues


@dataclass(frozen=True)
class Risk:
    """What every part of the service works with."""

    db: Database
    verifier: Verifier
    venues: Venues
    reconciling: DueWork  # Keyed by account.
