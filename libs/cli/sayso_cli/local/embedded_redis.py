"""Redis for a machine that has none: fakeredis, served on asyncio.

The package's own TCP server asks for no password, polls each connection 100 times a second, and drops a subscriber
whose socket buffer fills.
"""

import asyncio
import os
import secrets
from typing import Any, cast

from fakeredis import FakeAsyncRedis, FakeServer
from fakeredis._clients._tcp_server import encode_reply
from fakeredis._socket._async import AsyncFakeSocket

from sayso_cli.local.ports import LOOPBACK

MAX_BACKLOG = 32 * 2**20  # Bytes that a subscriber may fall behind before it is dropped, as in Redis.


class Session(AsyncFakeSocket):
    """One client. Replies go straight to its transport."""

    def __init__(self, server: FakeServer, password: bytes, transport: asyncio.Transport) -> None:
        super().__init__(server, 0, client_class=FakeAsyncRedis)
        self._password = password
        self._transport = transport
        self._admitted = False

    def put_response(self, msg: Any) -> None:
        if self._transport.get_write_buffer_size() > MAX_BACKLOG:
            self._transport.abort()
        elif not self._transport.is_closing():
            self._transport.write(encode_reply(msg, self._client_info.protocol_version))

    def _process_command(self, fields: list[bytes]) -> None:
        if not self._admitted:
            match [field.upper() for field in fields]:
                case [b"AUTH", *_]:
                    self._admitted = secrets.compare_digest(fields[-1], self._password)
                case [b"HELLO", _, b"AUTH", _, _, *_]:
                    self._admitted = secrets.compare_digest(fields[4], self._password)
        if self._admitted:
            super()._process_command(fields)
        else:
            self._transport.write(b"-NOAUTH Authentication required.\r\n")


class Connection(asyncio.Protocol):
    def __init__(self, server: FakeServer, password: bytes) -> None:
        self._server = server
        self._password = password

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._session = Session(self._server, self._password, cast(asyncio.Transport, transport))

    def data_received(self, data: bytes) -> None:
        self._session.sendall(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._session.close()


async def serve(port: int, password: bytes) -> None:
    server = FakeServer(config={b"requirepass": password})
    listener = await asyncio.get_running_loop().create_server(lambda: Connection(server, password), LOOPBACK, port)
    await listener.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(os.environ["SAYSO_REDIS_PORT"]), os.environ["SAYSO_REDIS_PASSWORD"].encode()))
