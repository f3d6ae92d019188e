"""Everything that the agent and tools services of a test stack hold, or are ever sent."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import grpc
import jwt
import redis
import sqlalchemy as sa
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

TAKEN = ("agent", "tools")
JWT = re.compile(r"eyJ[\w-]+\.eyJ[\w-]+\.[\w-]{86}")


def claims(token):
    return jwt.decode(token, options={"verify_signature": False})


class Tap(grpc.GenericRpcHandler):
    """Stands in front of a service, and keeps all that the gateway sends it."""

    def __init__(self, channel, heard):
        self._channel, self._heard = channel, heard

    def service(self, details):
        def forward(request, context):
            metadata = [(key, value) for key, value in details.invocation_metadata if key != "user-agent"]
            self._heard.append(f"{metadata} {request.decode('latin-1')}")
            try:
                return self._channel.unary_unary(details.method)(request, metadata=metadata, timeout=30)
            except grpc.RpcError as error:
                context.set_trailing_metadata(error.trailing_metadata())
                return context.abort(error.code(), error.details())

        return grpc.unary_unary_rpc_method_handler(forward)


@contextmanager
def tap(address, heard):
    with grpc.insecure_channel(address) as channel:
        server = grpc.server(ThreadPoolExecutor(8), [Tap(channel, heard)])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(0).wait()


@contextmanager
def tapped_gateway(stack):
    """Yields a gateway's URL, and the growing list of what it sends to the agent and tools."""
    heard = []
    with (
        tap(stack.setting("agent", "GRPC_ADDRESS"), heard) as agent,
        tap(stack.setting("tools", "GRPC_ADDRESS"), heard) as tools,
        stack.another_gateway(AGENT_ADDRESS=agent, TOOLS_ADDRESS=tools) as url,
    ):
        yield url, heard


@contextmanager
def listening_to_redis(stack):
    """Yields a list that holds, after the block, what was published during it and what is stored."""
    found = []
    with redis.Redis.from_url(stack.setting("agent", "REDIS_URL")) as client, client.pubsub() as channels:
        channels.psubscribe("*")
        channels.get_message(timeout=10)
        yield found
        while message := channels.get_message():
            found.append(str(message))
        found.extend(f"{key} {client.dump(key)}" for key in client.scan_iter())


def environment(stack):
    return [value for name in TAKEN for key, value in stack.specs[name].env.items() if key.startswith("SAYSO_")]


def databases(stack):
    rows = []
    for name in TAKEN:
        with stack.database(name) as db:
            for table in sa.inspect(db).get_table_names():
                rows += [" ".join(map(str, row)) for row in db.execute(sa.text(f'SELECT * FROM "{table}"'))]
    return rows


def tokens(texts, person):
    """The person's signed tokens among the texts: the newest of each kind."""
    kinds = {}
    for token in sorted(set(JWT.findall("\n".join(texts))), key=lambda token: claims(token).get("exp", 0)):
        if (said := claims(token)).get("sub") == person.user_id:
            kinds[said["aud"], said.get("origin"), bool(said.get("run")), *said.get("scopes", ())] = token
    return list(kinds.values())


def forgeries(stack, wanted):
    """The claims, signed with every key that the two services have."""
    forged = [jwt.encode(wanted, None, "none")]
    for name, key in (("agent", "VAULT_KEY"), ("tools", "REPORTER_KEY"), ("tools", "GRANT_PUBLIC_KEY")):
        secret = stack.setting(name, key)
        seed = hashlib.sha256(secret.encode()).digest()
        with suppress(ValueError):
            seed = bytes.fromhex(secret)
        forged += [jwt.encode(wanted, Ed25519PrivateKey.from_private_bytes(seed), "EdDSA")]
    return [*forged, jwt.encode(wanted, bytes.fromhex(stack.setting("tools", "GRANT_PUBLIC_KEY")), "HS256")]
