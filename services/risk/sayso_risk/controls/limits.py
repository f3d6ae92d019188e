"""What a person can set, with its defaults. Only their changes are stored, so the rest follow this file."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

from sayso_core.money import Amount

Currency = Annotated[str, StringConstraints(pattern=r"^[A-Z0-9]{2,10}$")]

ORDER_VALUES = {"INR": Decimal(500_000), "USD": Decimal(25_000), "USDT": Decimal(25_000)}


class KillSwitch(StrEnum):
    OPEN = "open"
    EXITS_ONLY = "exits_only"
    HALTED = "halted"


class Switches(BaseModel):
    """Per workspace."""

    model_config = ConfigDict(frozen=True)

    trading_enabled: bool = False
    kill_switch: KillSwitch = KillSwitch.OPEN


class Limits(BaseModel):
    """Per account."""

    model_config = ConfigDict(frozen=True)

    max_quantity: Amount = Decimal(10_000)
    max_order_value: dict[Currency, Amount] = Field(ORDER_VALUES, max_length=50)
    price_band_percent: Annotated[Amount, Field(le=100)] = Decimal(5)
    duplicate_window_seconds: int = Field(10, ge=0, le=3600)

    @field_validator("max_order_value")
    @classmethod
    def _over_defaults(cls, values: dict[str, Decimal]) -> dict[str, Decimal]:
        return ORDER_VALUES | values
