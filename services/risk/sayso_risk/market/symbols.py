"""From a name to exactly one instrument."""

from sayso_core.problem import Problem, invalid
from sayso_risk import venues
from sayso_venues.protocol import MarketData
from sayso_venues.types import Instrument


async def resolve(market: MarketData, symbol: str, exchange: str) -> Instrument:
    prefix, _, name = (part.strip() for part in symbol.rpartition(":"))
    if not 0 < len(name) <= 64 or len(prefix + exchange) > 64:
        raise invalid("symbol: give a ticker of up to 64 characters, such as AAPL or NSE:INFY.")
    if prefix and exchange and prefix.upper() != exchange.upper():
        raise invalid(f"The symbol names {prefix} but the exchange is {exchange}. Give one of them.")
    exchange = prefix or exchange
    matches = await venues.read("instruments", market.lookup(name, exchange or None))
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise Problem(422, "ambiguous_symbol", f"“{name}” could be {_listed(matches)}. Say which.")
    near = await venues.read("instruments", market.search(name, 5))
    where = f" on {exchange}" if exchange else ""
    hint = f"Did you mean {_listed(near)}?" if near else "Search for it by name."
    raise Problem(404, "unknown_symbol", f"No instrument “{name}”{where} was found in: {market.source}. {hint}")


def _listed(instruments: list[Instrument]) -> str:
    return " or ".join(f"{each.symbol} ({each.name}, {each.exchange})" for each in instruments)
