"""Addresses are only judged here. The one server that is dialled is the test's own, on loopback."""

import ipaddress
import socket

import aiohttp
import pytest
from aiohttp.abc import AbstractResolver

from sayso_core.outbound import REFUSED, OutboundPolicy

LOOPBACK = [ipaddress.ip_network("127.0.0.1/32")]


@pytest.mark.parametrize(
    ("address", "local", "hosted"),
    [
        ("93.184.216.34", True, True),
        ("2606:4700::1", True, True),
        ("127.0.0.1", True, False),
        ("::1", True, False),
        ("0.0.0.0", True, False),
        ("192.168.1.20", True, False),
        ("100.64.0.1", True, False),
        ("::ffff:10.0.0.1", True, False),
        ("64:ff9b::a00:1", True, False),
        ("2002:a00:1::", True, False),
        ("169.254.1.1", False, False),
        ("::ffff:169.254.1.1", False, False),
        ("fd00:ec2::254", False, False),
        ("224.0.0.1", False, False),
    ],
)
def test_which_addresses_are_permitted(address, local, hosted):
    assert (OutboundPolicy().permits(address), OutboundPolicy(hosted=True).permits(address)) == (local, hosted)


class AlwaysLoopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [{"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


@pytest.mark.parametrize("host", ["127.0.0.1", "models.example"])
async def test_hosted_mode_judges_the_address_that_is_dialled(model, host):
    url = model.url.replace("127.0.0.1", host)
    async with OutboundPolicy(hosted=True).session(AlwaysLoopback()) as session:
        with pytest.raises(aiohttp.ClientConnectorError, match=REFUSED):
            await session.post(url, json={})
    assert model.requests == []
    async with OutboundPolicy(hosted=True, allowed=LOOPBACK).session(AlwaysLoopback()) as session:
        await session.post(url, json={})
    assert model.requests == [{}]
