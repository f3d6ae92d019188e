"""The embedded Redis does for Sayso what the real one does."""

import asyncio
import statistics
import subprocess
import time
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
import redis
from redis.asyncio import Redis

from sayso_cli.local.plan import plan
from tests.cli.launcher import User
from tests.support.programs import eventually


@pytest.fixture(scope="module", params=["real", "embedded"])
def server(request, tmp_path_factory):
    user = User(tmp_path_factory.mktemp("home"), redis=request.param)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", user.env["PATH"])
        processes = {process.name: process for process in plan(user.data_dir, 8420).processes}
    assert processes["redis"].argv[0].endswith("redis-server") == (request.param == "real")

    def answers():
        with suppress(redis.ConnectionError), redis.Redis.from_url(running.url) as client:
            return client.ping()

    with psutil.Popen(processes["redis"].argv, env=processes["redis"].env, stdout=subprocess.DEVNULL) as running:
        running.url = processes["agent"].env["SAYSO_REDIS_URL"]
        try:
            eventually(answers)
            yield running
        finally:
            running.kill()


@pytest.fixture(params=[2, 3], ids=["resp2", "resp3"])
async def channel(request, server):
    """A client, and a subscription to "news"."""
    async with Redis.from_url(server.url, protocol=request.param) as client, client.pubsub() as subscription:
        await subscription.subscribe("news")
        assert (await subscription.get_message(timeout=10))["type"] == "subscribe"
        yield client, subscription


async def received(subscription):
    return (await subscription.get_message(timeout=10))["data"]


async def test_a_reader_that_lags_gets_every_message_in_order_large_ones_too(channel):
    client, subscription = channel
    messages = [b"%d\r\n\xff" % n * (1_000_000 if n % 100 == 50 else n) for n in range(200)]
    for message in messages:
        await client.publish("news", message)
    for message in messages:
        assert hash(await received(subscription)) == hash(message)  # Hashes keep a failure's report short.


async def test_messages_at_the_streaming_pace_arrive_well_within_a_tick(channel):
    client, subscription = channel
    delays = []
    for _ in range(25):
        await asyncio.sleep(0.04)
        sent = time.monotonic()
        await client.publish("news", "tick")
        assert await received(subscription) == b"tick"
        delays.append(time.monotonic() - sent)
    assert statistics.median(delays) < 0.03


async def test_it_idles_cheaply(server, channel):
    before = sum(server.cpu_times()[:2])
    await asyncio.sleep(1)
    assert sum(server.cpu_times()[:2]) - before < 0.025


@pytest.mark.parametrize("protocol", [2, 3])
@pytest.mark.parametrize("password", [None, "wrong"])
def test_it_needs_its_password(server, password, protocol):
    client = redis.Redis("127.0.0.1", urlsplit(server.url).port, password=password, protocol=protocol, retry=None)
    with client, pytest.raises(redis.AuthenticationError):
        client.publish("news", "unsigned")


def test_it_listens_on_loopback_only(server):
    assert [each.laddr.ip for each in server.net_connections() if each.status == psutil.CONN_LISTEN] == ["127.0.0.1"]
