"""Sends every run's new events to the gateways, as one Redis message a tick. SQL has them too, if one is lost."""

import asyncio
import contextlib

from redis.asyncio import Redis
from redis.exceptions import RedisError

from sayso_agent.runs.run import Run
from sayso_core.runs import CHANNEL
from sayso_proto.conversations_pb2 import Broadcast, Events

TICK_SECONDS = 0.04


class Broadcaster:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._runs: dict[Run, None] = {}
        self._due = asyncio.Event()
        self._tick: asyncio.TimerHandle | None = None

    def notify(self, run: Run, urgent: bool) -> None:
        self._runs[run] = None
        if urgent:
            self._due.set()
        elif self._tick is None:
            self._tick = asyncio.get_running_loop().call_later(TICK_SECONDS, self._due.set)

    async def work(self) -> None:
        while True:
            await self._due.wait()
            self._due.clear()
            if self._tick:
                self._tick.cancel()
            runs, self._runs, self._tick = self._runs, {}, None
            message = Broadcast(runs=[_take(run) for run in runs if not run.lost])
            with contextlib.suppress(RedisError):
                await self._redis.publish(CHANNEL, message.SerializeToString())


def _take(run: Run) -> Events:
    run.join_text()
    events, run.unsent = run.unsent, []
    return run.batch(events)
