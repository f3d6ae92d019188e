"""The adapter for the fake venue. Risk finds it as it would an installed package: by the entry point beside it."""

from functools import cache, partialmethod
from typing import get_type_hints

import aiohttp
from pydantic import TypeAdapter, ValidationError

from sayso_venues.protocol import Connection, CredentialsError, VenueError
from sayso_venues.types import Capabilities

CAPABILITIES = TypeAdapter(Capabilities)


@cache
def wire(call):
    """How a call's arguments and its answer are written: as the protocol's own types, in JSON."""
    if call == "knock":
        return TypeAdapter(tuple[()]), TypeAdapter(None)
    *arguments, answer = get_type_hints(getattr(Connection, call)).values()
    return TypeAdapter(tuple[*arguments]), TypeAdapter(answer)


class FakeConnection:
    source = "Fake venue"
    simulated = False

    def __init__(self, session, credentials, *, live):
        self._session = session
        self._url = f"{credentials['url']}/{'live' if live else 'paper'}"
        self._headers = {"X-Key": credentials["key"]}
        self._knocks = "knocks" in credentials
        self.capabilities = CAPABILITIES.validate_json(credentials["capabilities"])

    async def _call(self, call, *arguments):
        request, answer = wire(call)
        body = request.dump_json(arguments)
        try:
            async with self._session.post(f"{self._url}/{call}", data=body, headers=self._headers) as response:
                # Errors keep the venue's words, which echo the key, so that tests can see if risk passes them on.
                if response.status != 200:
                    raise (CredentialsError if response.status == 401 else VenueError)(await response.text())
                return answer.validate_json(await response.read())
        except (aiohttp.ClientError, ValidationError) as error:
            raise VenueError(type(error).__name__) from None

    search = partialmethod(_call, "search")
    lookup = partialmethod(_call, "lookup")
    quote = partialmethod(_call, "quote")
    futures = partialmethod(_call, "futures")
    expiries = partialmethod(_call, "expiries")
    options = partialmethod(_call, "options")
    holdings = partialmethod(_call, "holdings")
    modify = partialmethod(_call, "modify")
    cancel = partialmethod(_call, "cancel")
    settlements = partialmethod(_call, "settlements")

    async def candles(self, instrument, interval, limit, end=None):
        return await self._call("candles", instrument, interval, limit, end)

    async def margin(self, basket):
        return await self._call("margin", list(basket))

    async def place(self, orders, link=None):
        if self._knocks:  # Lets a test hold risk just before an order leaves.
            await self._call("knock")
        return await self._call("place", dict(orders), link)

    async def orders(self, client_ids):
        return await self._call("orders", list(client_ids))
