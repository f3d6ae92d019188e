"""What refusals have in common."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from sayso_core.money import money

SETTINGS = "A person can change this under Settings → Trading."
LIMITS = "A person can change this on the Risk page."
AGAIN = "Re-price the ticket or ask again."


def over(amount: Decimal, currency: str) -> str:
    """A figure is rounded up and its limit down, so that a refusal never shows one within the other."""
    return _cents(amount, currency, ROUND_CEILING)


def under(amount: Decimal, currency: str) -> str:
    return _cents(amount, currency, ROUND_FLOOR)


def _cents(amount: Decimal, currency: str, rounding: str) -> str:
    return money((amount * 100).to_integral_value(rounding) / 100, currency)
