"""Sayso makes no network call that the user did not ask for."""

import ipaddress
import re

from tests.cli.launcher import add_model, converse
from tests.support.programs import need

ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\),[^}]*?(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"')


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_a_started_and_used_sayso_stays_on_loopback(user, model_url):
    # System calls, not samples of open sockets: an attempt counts even if it fails at once, or comes from C.
    trace = user.home / "trace"
    calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
    with user.up(under=[need("strace"), "-f", "--seccomp-bpf", "-s", "0", "-e", calls, "-o", trace]) as sayso:
        add_model(sayso, model_url)
        converse(sayso)
        assert user.run("ticker", "AAPL").returncode == 0
        order = {"symbol": "AAPL", "side": "buy", "quantity": 1, "order_type": "market"}
        card = sayso.api("POST", "/api/tickets", {"place": order}).json()["card"]
        approved = sayso.api("POST", f"/api/cards/{card['id']}/approve", {"digest": card["digest"]})
        assert approved.json()["status"] == "done"

        [launcher] = sayso.process.children()
        launcher.terminate()
        assert sayso.process.wait(30) == 0

    seen = {(host, int(port)) for port, host in ADDRESS.findall(trace.read_text())}
    assert model_url in {f"http://{host}:{port}/v1" for host, port in seen}, "the services were not traced"
    # A name look-up can go to a resolver on loopback, and leave the machine from there.
    assert [(host, port) for host, port in seen if not is_loopback(host) or port == 53] == []
