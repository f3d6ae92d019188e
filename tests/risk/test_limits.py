"""Limits, ceilings, and what counts as loosening."""

import pytest
from pydantic import ValidationError

from sayso_risk.controls.limits import Limits, changed, in_force, loosens, looser, typed

# A tighter and a looser value of each limit.
PAIRS = {
    "max_quantity": (5, 6),
    "max_order_value": ({"USD": 5}, {"USD": 6}),
    "price_band_percent": (1, 2),
    "option_band_percent": (1, 2),
    "duplicate_window_seconds": (60, 0),
    "max_tickets_per_minute": (1, 2),
    "max_tickets_per_day": (1, 2),
    "max_exposure_percent": (50, 200),
    "max_exposure": ({"USD": 5}, {}),
    "allow_naked_options": (False, True),
    "max_funds_use_percent": (50, 51),
    "max_daily_loss_percent": (1, 2),
    "allowed_exchanges": ([], None),
    "allowed_products": (["delivery"], ["delivery", "intraday"]),
    "allowed_symbols": (["A"], ["A", "B"]),
    "blocked_symbols": (["A", "B"], ["A"]),
}


def own(**stored):
    return in_force(stored, {})


@pytest.mark.parametrize("name", Limits.model_fields)
def test_each_limit_loosens_one_way_and_the_tighter_is_in_force(name):
    tight, loose = ({name: value} for value in PAIRS[name])
    assert loosens(own(**loose), own(**tight))
    assert not loosens(own(**tight), own(**loose))
    assert not loosens(own(**tight), own(**tight))
    assert dict(in_force(loose, tight)) == dict(in_force(tight, loose)) == dict(own(**tight))


def test_a_ceiling_binds_the_defaults_but_never_raises_them():
    limits = in_force({}, {"max_quantity": 5, "max_daily_loss_percent": 50, "max_order_value": {"USD": 9, "EUR": 9}})
    assert (limits.max_quantity, limits.max_daily_loss_percent) == (5, 3)
    assert limits.max_order_value == {"USD": 9, "INR": 500_000, "USDT": 25_000, "USDC": 25_000}


def test_lists_combine_with_their_ceilings():
    limits = in_force(*({"allowed_symbols": names, "blocked_symbols": names} for names in (["a", "b"], [" B ", "C"])))
    assert (limits.allowed_symbols, limits.blocked_symbols) == (["B"], ["A", "B", "C"])


def test_a_new_currency_a_swapped_name_and_a_dropped_ceiling_loosen():
    assert loosens(own(max_order_value={"EUR": 1}), own())
    assert loosens(own(allowed_symbols=["B"]), own(allowed_symbols=["A"]))
    assert loosens(own(max_quantity=1, max_tickets_per_day=201), own())
    assert looser({}, typed({"max_quantity": 5})) == ["max_quantity"]


def test_a_patch_merges_and_null_restores_the_default():
    stored = {"max_quantity": 5, "max_order_value": {"USD": 1, "INR": 2}}
    patched = changed(stored, {"max_quantity": None, "max_order_value": {"USD": None, "EUR": 3}})
    assert patched == {"max_order_value": {"INR": 2, "EUR": 3}}
    assert (own(**patched).max_quantity, own(**patched).max_order_value["USD"]) == (10_000, 25_000)


@pytest.mark.parametrize(
    "bad",
    [
        {"max_quantity": 0},
        {"max_quantity": "NaN"},
        {"max_quantity": "Infinity"},
        {"price_band_percent": 101},
        {"allow_naked_options": "yes"},
        {"max_order_value": {"usd": 1}},
        {"duplicate_window_seconds": -1},
        {"allowed_products": ["margin"]},
        {"blocked_symbols": [""]},
        {"max_qty": 1},
    ],
)
def test_nonsense_is_refused(bad):
    with pytest.raises(ValidationError):
        typed(bad)
