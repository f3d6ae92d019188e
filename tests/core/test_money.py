import json
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from sayso_core.money import Amount, money
from sayso_core.wire import build, dumps
from sayso_proto.accounts_pb2 import Funds


@settings(derandomize=True)
@given(st.decimals(Decimal("1e-8"), 10**12, places=8))
def test_an_amount_keeps_every_digit_from_input_to_json_and_to_words(amount):
    checked = TypeAdapter(Amount).validate_python(str(amount))
    message = Funds.FromString(build(Funds, cash=checked).SerializeToString())
    assert json.loads(dumps(message), parse_float=Decimal)["cash"] == amount
    assert Decimal(money(checked, "USD").removesuffix(" USD").replace(",", "")) == amount
