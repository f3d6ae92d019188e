"""Sends every run's new events to the gateways, as one Redis message a tick. SQL has them too, if one is lost."""

import asyncio
import contextlib

from redis.asyncio import Redis
from redis.exceptions import RedisError

from sayso_agent.runs.run import Run
from sayso_core.runs import CHANNEL
from sayso_proto.conversations_pb2 import Broadcast, Events

TICK_SECONDS = 0.06


class Broadcaster:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._next_tick: dict[Run, None] = {}
        self._now: dict[Run, None] = {}
        self._due = asyncio.Event()

    def notify(self, run: Run, urgent: bool) -> None:
        if urgent:  # It goes alone, so that one run's first word does not split every other run's batch.
            self._now[run] = None
            self._due.set()
            return
        if not self._next_tick:
            asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick)
        self._next_tick[run] = None

    async def work(self) -> None:
        while True:
            await self._due.wait()
            self._due.clear()
            runs, self._now = self._now, {}
            if batches := [batch for run in runs if not run.lost and (batch := _take(run)).events]:
                with contextlib.suppress(RedisError):
                    await self._redis.publish(CHANNEL, Broadcast(runs=batches).SerializeToString())

    def _tick(self) -> None:
        self._now |= self._next_tick
        self._next_tick.clear()
        self._due.set()


def _take(run: Run) -> Events:
    run.join_text()
    events, run.unsent = run.unsent, []
    return run.batch(events)
