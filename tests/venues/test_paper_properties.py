from collections import Counter
from datetime import timedelta
from decimal import Decimal

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso_venues.types import Kind, Link
from tests.venues.desk import Desk, terms
from tests.venues.scripted import ScriptedMarket

quick = settings(
    derandomize=True,
    deadline=None,
    max_examples=10,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.differing_executors],
)
NAMES = ["AAPL", "BTC-USD", "NIFTY28JAN27FUT", "NIFTY21JAN2726000PE", "AAPL270122C00250000"]
offsets = st.none() | st.integers(-40, 40)
steps = st.tuples(st.sampled_from(NAMES), st.integers(-7, 7).filter(bool), offsets, offsets, st.integers(0, 400_000))
minutes = st.lists(st.lists(st.integers(88, 112), min_size=1, max_size=4), min_size=2, max_size=6)
gaps = st.integers(1, 10)


@quick
@given(script=st.lists(steps, min_size=5, max_size=10))
async def test_money_is_the_sum_of_the_fills_and_settlements(databases, script):
    desk, placed = Desk(databases), []
    for name, lots, limit, stop, wait in script:
        instrument = await desk.find(name)
        ticks = (await desk.market.quote(instrument)).last / instrument.tick
        limit, stop = (
            None if bps is None else round(ticks * (10_000 + bps) / 10_000) * instrument.tick for bps in (limit, stop)
        )
        quantity = lots * instrument.lot * (137 if instrument.kind is Kind.CRYPTO else 1)
        placed.append((instrument, quantity, limit, await desk.place(quantity, instrument, limit=limit, stop=stop)))
        desk.clock.advance(seconds=wait)

    trades = [(each.instrument, each.quantity, each.price, 0) for each in await desk.broker.settlements(0)]
    for instrument, quantity, limit, order in placed:
        if (report := await desk.now(order)).status == "filled":
            assert limit is None or quantity * (limit - report.average_price) >= 0
            trades.append((instrument, quantity, report.average_price, report.fees))
    held, gain = Counter(), Counter()
    for instrument, quantity, price, fees in trades:
        held[instrument] += quantity
        mark = (await desk.market.quote(instrument)).last
        gain[instrument.currency] += quantity * (mark - price) * instrument.multiplier - fees
    holdings = await desk.broker.holdings()
    assert {each.instrument: each.quantity for each in holdings.positions} == {i: q for i, q in held.items() if q}
    for funds, opening in zip(holdings.funds, (10**5, 10**7, 10**5), strict=True):
        unrealised = sum(p.unrealised_pnl for p in holdings.positions if p.instrument.currency == funds.currency)
        assert funds.equity - opening == gain[funds.currency] == funds.realised_pnl + unrealised - funds.fees


@quick
@given(path=minutes, entry=gaps, below=gaps, above=gaps, looks=st.booleans())
async def test_at_most_one_exit_fills_and_only_at_a_price_that_followed_the_entry(
    databases, path, entry, below, above, looks
):
    stage, limit = Desk(databases, ScriptedMarket), 100 - entry
    bracket = await stage.link(
        Link.BRACKET, terms(1, limit=limit), terms(-1, stop=limit - below), terms(-1, limit=limit + above)
    )
    for prices in path:
        stage.market.minute(*prices)
        if looks:
            await stage.statuses(bracket)
    entered, stopped, won = (status == "filled" for status in await stage.statuses(bracket))
    prices = [price for _, price in stage.market.trades]
    since = prices[next((n for n, price in enumerate(prices) if price <= limit), len(prices)) :]
    assert entered == bool(since) and stopped + won <= entered
    assert not won or max(since) >= limit + above
    assert won or stopped == any(price <= limit - below for price in since)
    assert sum(quantity for quantity, _ in await stage.positions()) == entered - stopped - won


@quick
@given(path=minutes, trail=gaps, side=st.sampled_from([1, -1]), pause=st.sampled_from([0, 1, 30]))
async def test_a_trailing_stop_never_fills_sooner_or_better_than_tick_by_tick(databases, path, trail, side, pause):
    stage = Desk(databases, ScriptedMarket)
    order = await stage.place(side, trail=trail)
    for prices in path:
        stage.clock.advance(hours=pause)
        stage.market.minute(*prices)
    stage.market.minute(100 + side * 50)
    report = await stage.now(order)
    best, hits = Decimal(100), []
    for at, price in stage.market.trades:
        if at < report.filled_at + timedelta(minutes=1):
            best = side * min(side * best, side * price)
            hits.append(side * (price - best) >= trail)
    assert any(hits) and side * (report.average_price - best) > trail
