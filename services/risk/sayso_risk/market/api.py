from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from sayso_core.grants import Grant
from sayso_core.wire import build, given
from sayso_proto import market_pb2 as pb
from sayso_risk import venues
from sayso_risk.accounts import store
from sayso_risk.app import Risk
from sayso_risk.market.symbols import resolve
from sayso_venues.protocol import MarketData
from sayso_venues.types import Interval


class Search(BaseModel):
    query: str = Field("", max_length=100)
    limit: int = Field(10, ge=1, le=100)


class Window(BaseModel):
    interval: Interval
    limit: int = Field(ge=1, le=5000)
    end: date | None = Field(None, ge=date(1970, 1, 2), le=date(2200, 1, 1))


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
        return build(pb.Quote, quote, instrument=instrument, **_provenance(market))

    async def GetCandles(self, grant: Grant, request: pb.CandlesRequest) -> pb.Candles:
        window = Window(**given(request))
        market = await self._market(grant, request.account_id)
        instrument = await resolve(market, request.symbol, request.exchange)
        end = datetime.combine(window.end, time.max, ZoneInfo(instrument.timezone)) if window.end else None
        candles = await venues.read("candles", market.candles(instrument, window.interval, window.limit, end))
        return build(pb.Candles, candles, instrument=instrument, **_provenance(market))

    async def _market(self, grant: Grant, account_id: str) -> MarketData:
        return self._risk.venues.market(await store.find(self._risk.db, grant, account_id))


def _provenance(market: MarketData) -> dict[str, object]:
    return {"source": market.source, "simulated": market.simulated}
