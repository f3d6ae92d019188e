"""What a fill costs."""

from decimal import ROUND_UP, Decimal

from sayso_venues.types import Instrument, Kind

_CENT = Decimal("0.01")  # The precision of every currency that the account holds.


def fee(instrument: Instrument, value: Decimal) -> Decimal:
    # NSE delivery trades bear a transaction tax of about the size of a crypto exchange's fee.
    dear = instrument.kind is Kind.CRYPTO or instrument.exchange == "NSE"
    return (value * Decimal("0.001" if dear else "0.0001")).quantize(_CENT, ROUND_UP)
