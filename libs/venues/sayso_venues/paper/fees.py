"""What a fill costs."""

from decimal import ROUND_UP, Decimal

from sayso_venues.types import Instrument, Kind

CENT = Decimal("0.01")  # The precision of every currency that the account holds.

_LOW, _HIGH = Decimal("0.0001"), Decimal("0.001")
_RUPEES_AN_ORDER, _DOLLARS_A_CONTRACT = 20, Decimal("0.65")


def fee(instrument: Instrument, quantity: Decimal, price: Decimal) -> Decimal:
    value, rupees = quantity * price * instrument.multiplier, instrument.currency == "INR"
    if instrument.kind is Kind.FUTURE:
        charge = value * _LOW + (_RUPEES_AN_ORDER if rupees else 0)
    elif instrument.kind is Kind.OPTION:
        charge = value * _HIGH + _RUPEES_AN_ORDER if rupees else quantity * _DOLLARS_A_CONTRACT
    else:
        # Indian delivery trades bear a transaction tax of about the size of a crypto exchange's fee.
        charge = value * (_HIGH if rupees or instrument.kind is Kind.CRYPTO else _LOW)
    return charge.quantize(CENT, ROUND_UP)
