"""Parameter types that several toolkits share."""

from typing import Annotated

from pydantic import BeforeValidator, Field


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


# People and models write BUY as often as buy.
AnyCase = BeforeValidator(_lower)

Symbol = Annotated[str, Field(min_length=1, max_length=64, description="Ticker, such as AAPL, INFY or BTC-USD.")]
Exchange = Annotated[str, Field(max_length=32, description="Only if the symbol is ambiguous.")]
AccountId = Annotated[str, Field(max_length=64, description="Leave out for the user's default account.")]
