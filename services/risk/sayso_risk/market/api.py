import asyncio
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from sayso_core.grants import Grant
from sayso_core.money import ZERO
from sayso_core.problem import invalid
from sayso_core.wire import build, given
from sayso_proto import market_pb2 as pb
from sayso_risk import venues
from sayso_risk.accounts import store
from sayso_risk.app import Risk
from sayso_risk.market.symbols import resolve
from sayso_venues.protocol import MarketData
from sayso_venues.types import Instrument, Interval, Quote


class Search(BaseModel):
    query: str = Field("", max_length=100)
    limit: int = Field(10, ge=1, le=100)


class Window(BaseModel):
    interval: Interval
    limit: int = Field(ge=1, le=5000)
    end: date | None = Field(None, ge=date(1970, 1, 2), le=date(2200, 1, 1))


class Chain(BaseModel):
    expiry: date | None = None
    strikes: int = Field(0, ge=0, le=20)


class Market:
    def __init__(self, risk: Risk) -> None:
        self._risk = risk

    async def SearchInstruments(self, grant: Grant, request: pb.SearchRequest) -> pb.Instruments:
        search = Search(**given(request))
        market = await self._market(grant, request.account_id)
        found = await venues.read("instruments", market.search(search.query, search.limit))
        return build(pb.Instruments, _provenance(market), instruments=found)

    async def GetQuote(self, grant: Grant, request: pb.QuoteRequest) -> pb.Quote:
        market = await self._market(grant, request.account_id)
        instrument = await resolve(market, request.symbol, request.exchange)
        quote = await venues.read("a quote", market.quote(instrument))
        return _quote(market, instrument, quote)

    async def GetCandles(self, grant: Grant, request: pb.CandlesRequest) -> pb.Candles:
        window = Window(**given(request))
        market = await self._market(grant, request.account_id)
        instrument = await resolve(market, request.symbol, request.exchange)
        end = datetime.combine(window.end, time.max, ZoneInfo(instrument.timezone)) if window.end else None
        candles = await venues.read("candles", market.candles(instrument, window.interval, window.limit, end))
        return build(pb.Candles, candles, instrument=instrument, **_provenance(market))

    async def ListContracts(self, grant: Grant, request: pb.ContractsRequest) -> pb.Contracts:
        asked, market = Chain(**given(request)), await self._market(grant, request.account_id)
        underlying = await resolve(market, request.symbol, request.exchange)
        spot = await venues.read("a quote", market.quote(underlying))
        contracts = list(await venues.read("futures", market.futures(underlying)))
        expiries = await venues.read("expiries", market.expiries(underlying))
        if asked.expiry and asked.expiry not in expiries:
            listed = ", ".join(map(str, expiries[:12])) or "none"
            raise invalid(f"No {underlying.symbol} options expire on {asked.expiry}. Its expiries are: {listed}.")
        if expiries:
            options = await venues.read("options", market.options(underlying, asked.expiry or expiries[0]))
            strikes = sorted({each.strike or ZERO for each in options}, key=lambda strike: abs(strike - spot.last))
            contracts += [each for each in options if each.strike in strikes[: 2 * asked.strikes + 1]]
        quotes = await venues.read("quotes", asyncio.gather(*map(market.quote, contracts)))
        quoted = [_quote(market, *pair) for pair in zip(contracts, quotes, strict=True)]
        return pb.Contracts(underlying=_quote(market, underlying, spot), expiries=map(str, expiries), contracts=quoted)

    async def _market(self, grant: Grant, account_id: str) -> MarketData:
        return self._risk.venues.market(await store.find(self._risk.db, grant, account_id))


def _quote(market: MarketData, instrument: Instrument, quote: Quote) -> pb.Quote:
    return build(pb.Quote, quote, instrument=instrument, **_provenance(market))


def _provenance(market: MarketData) -> dict[str, object]:
    return {"source": market.source, "simulated": market.simulated}
