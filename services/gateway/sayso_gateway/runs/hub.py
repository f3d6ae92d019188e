"""One Redis subscription, handed out to the streams that this gateway serves."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.message import DecodeError
from redis.asyncio import Redis
from redis.exceptions import RedisError

from sayso_core.runs import CHANNEL
from sayso_proto.conversations_pb2 import Broadcast, Events


class Listener:
    def __init__(self) -> None:
        # A slow reader loses the oldest batches, and fills the gap from SQL.
        self.batches: deque[Events] = deque(maxlen=200)
        self.news = asyncio.Event()


class Hub:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._listeners: defaultdict[str, set[Listener]] = defaultdict(set)
        self.connected = False
        self.closed = False

    @contextmanager
    def listening(self, run_key: str) -> Iterator[Listener]:
        listener = Listener()
        self._listeners[run_key].add(listener)
        try:
            yield listener
        finally:
            self._listeners[run_key].remove(listener)
            if not self._listeners[run_key]:
                del self._listeners[run_key]

    def close(self) -> None:
        """End every stream, so that its reader reconnects to another gateway."""
        self.closed = True
        self._rouse()

    async def work(self) -> None:
        while True:
            try:
                async with self._redis.pubsub() as subscription:
                    await subscription.subscribe(CHANNEL)
                    async for message in subscription.listen():
                        if message["type"] == "message":
                            self._hand_out(Broadcast.FromString(message["data"]))
                        else:
                            self.connected = True
                            self._rouse()
            except (RedisError, DecodeError):
                self.connected = False
                await asyncio.sleep(0.2)

    def _hand_out(self, broadcast: Broadcast) -> None:
        for batch in broadcast.runs:
            for listener in self._listeners.get(batch.run_key, ()):
                listener.batches.append(batch)
                listener.news.set()

    def _rouse(self) -> None:
        for listeners in self._listeners.values():
            for listener in listeners:
                listener.news.set()
