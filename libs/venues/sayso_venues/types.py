"""The values that cross the venue protocol. Money and quantity are `Decimal`; times carry a zone."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum


class Side(StrEnum):
    BUY = "buy"
    SELL = "sell"

    @property
    def sign(self) -> int:
        return 1 if self is Side.BUY else -1


class OrderType(StrEnum):
    MARKET = "market"
    LIMIT = "limit"
    STOP = "stop"
    STOP_LIMIT = "stop_limit"


class TimeInForce(StrEnum):
    DAY = "day"
    GTC = "gtc"


class Kind(StrEnum):
    STOCK = "stock"
    INDEX = "index"
    CRYPTO = "crypto"


class Interval(StrEnum):
    M1 = "1m"
    M5 = "5m"
    M15 = "15m"
    M30 = "30m"
    H1 = "1h"
    H4 = "4h"
    D1 = "1d"
    W1 = "1w"


class VenueStatus(StrEnum):
    OPEN = "open"  # Accepted and working; possibly part filled.
    FILLED = "filled"
    CANCELLED = "cancelled"
    REJECTED = "rejected"
    EXPIRED = "expired"


@dataclass(frozen=True, slots=True)
class Instrument:
    symbol: str
    exchange: str
    name: str
    kind: Kind
    currency: str
    tick: Decimal  # Prices are multiples of this.
    lot: Decimal  # Quantities are multiples of this.
    tradable: bool
    timezone: str  # The exchange's IANA zone.


@dataclass(frozen=True, slots=True)
class Quote:
    last: Decimal
    bid: Decimal
    ask: Decimal
    open: Decimal
    high: Decimal
    low: Decimal
    previous_close: Decimal
    volume: Decimal
    at: datetime


@dataclass(frozen=True, slots=True)
class Candles:
    """Bars as columns, oldest first. They are floats because they feed analysis, never an order."""

    time: list[int]  # When each bar opens, in Unix seconds.
    open: list[float]
    high: list[float]
    low: list[float]
    close: list[float]
    volume: list[float]
    forming: bool  # The last bar has not closed yet.


@dataclass(frozen=True, slots=True)
class Funds:
    """One currency of an account."""

    currency: str
    cash: Decimal
    available: Decimal  # What a new order may use: net of collateral and of the orders that the venue holds.
    equity: Decimal


@dataclass(frozen=True, slots=True)
class Position:
    instrument: Instrument
    quantity: Decimal  # Negative when short; never zero.
    average_price: Decimal
    last: Decimal
    value: Decimal  # Signed like the quantity.
    unrealised_pnl: Decimal


@dataclass(frozen=True, slots=True)
class Holdings:
    """Funds and positions, read together so that they agree."""

    funds: list[Funds]
    positions: list[Position]


@dataclass(frozen=True, slots=True)
class OrderTerms:
    instrument: Instrument
    side: Side
    quantity: Decimal
    order_type: OrderType
    time_in_force: TimeInForce
    limit_price: Decimal | None = None
    stop_price: Decimal | None = None


@dataclass(frozen=True, slots=True)
class OrderReport:
    """What the venue says of an order now. Figures are totals, so a repeated report changes nothing."""

    client_id: str
    status: VenueStatus
    filled_quantity: Decimal
    average_price: Decimal | None
    fees: Decimal
    reason: str = ""  # Why it was rejected or expired.
