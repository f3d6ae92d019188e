"""gRPC, set up once: every call has a deadline, a trace and a checked grant."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any, TypeVar

import grpc
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor import MethodDescriptor
from grpc_health.v1 import health_pb2, health_pb2_grpc

from sayso_core.db import Database
from sayso_core.failures import as_problem
from sayso_core.grants import Grant, Scope, Verifier
from sayso_core.problem import Problem
from sayso_core.telemetry import span, traceparent
from sayso_proto import common_pb2

Request = TypeVar("Request")
Reply = TypeVar("Reply")

DEADLINE = 10.0  # Seconds.
EMPTY = common_pb2.Empty()

_SIZES = [("grpc.max_receive_message_length", 64 << 20), ("grpc.max_send_message_length", 64 << 20)]
_CHANNEL = [
    *_SIZES,
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.enable_http_proxy", 0),
    # A restarted peer is back within seconds; the default back-off grows to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 250),
]
_CODES = {
    401: grpc.StatusCode.UNAUTHENTICATED,
    403: grpc.StatusCode.PERMISSION_DENIED,
    404: grpc.StatusCode.NOT_FOUND,
    409: grpc.StatusCode.FAILED_PRECONDITION,
    422: grpc.StatusCode.INVALID_ARGUMENT,
    429: grpc.StatusCode.RESOURCE_EXHAUSTED,
    503: grpc.StatusCode.UNAVAILABLE,
}
_STATUSES = {code: status for status, code in _CODES.items()}


class Peer:
    """Another service. Make stubs on its `channel`, and send them through `call`."""

    def __init__(self, name: str, address: str) -> None:
        self.name = name
        self.channel = grpc.aio.insecure_channel(address, _CHANNEL)

    async def call(
        self,
        method: "grpc.aio.UnaryUnaryMultiCallable[Request, Reply]",
        request: Request,
        grant: Grant,
        deadline: float = DEADLINE,
    ) -> Reply:
        metadata = (("authorization", grant.token), ("traceparent", traceparent()))
        await self.connected()
        try:
            return await method(request, metadata=metadata, timeout=deadline)
        except grpc.aio.AioRpcError as error:
            if code := error.trailing_metadata().get("problem"):
                raise Problem(_STATUSES.get(error.code(), 500), str(code), error.details() or "") from None
            detail = f"The {self.name} service is not answering. Try again in a moment."
            raise Problem(503, f"{self.name}_unavailable", detail) from None

    async def connected(self) -> bool:
        """A peer that was down may be back already, so this allows for one more try to connect."""
        if self.channel.get_state() is not grpc.ChannelConnectivity.READY:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.channel.channel_ready(), 0.5)
        return self.channel.get_state() is not grpc.ChannelConnectivity.TRANSIENT_FAILURE

    async def is_up(self) -> bool:
        stub: Any = health_pb2_grpc.HealthStub(self.channel)
        try:
            reply = await stub.Check(health_pb2.HealthCheckRequest(), timeout=2)
        except grpc.aio.AioRpcError:
            return False
        return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)


class _Health(health_pb2_grpc.HealthServicer):
    def __init__(self, db: Database | None) -> None:
        self._db = db

    async def Check(self, request: object, context: object) -> health_pb2.HealthCheckResponse:
        up = self._db is None or await self._db.is_up()
        return health_pb2.HealthCheckResponse(status="SERVING" if up else "NOT_SERVING")


@asynccontextmanager
async def serve(
    address: str, verifier: Verifier, apis: Iterable[object], db: Database | None = None
) -> AsyncIterator[None]:
    """Each API's class is named after a proto service, and has `async def Method(grant, request)` for its RPCs."""
    server = grpc.aio.server(options=[*_SIZES, ("grpc.so_reuseport", 0)])
    for api in apis:
        service = descriptor_pool.Default().FindServiceByName(f"sayso.{type(api).__name__}")
        handlers = {method.name: _handler(method, getattr(api, method.name), verifier) for method in service.methods}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])
    health_pb2_grpc.add_HealthServicer_to_server(_Health(db), server)
    server.add_insecure_port(address)
    await server.start()
    try:
        yield
    finally:
        await server.stop(grace=2)


def _handler(
    method: MethodDescriptor, handle: Callable[[Grant, Any], Awaitable[Any]], verifier: Verifier
) -> "grpc.RpcMethodHandler[Any, Any]":
    options: Any = method.GetOptions().Extensions
    scope = Scope(options[common_pb2.scope])
    expired_ok = options[common_pb2.accepts_expired]

    async def checked(request: Any, context: "grpc.aio.ServicerContext[Any, Any]") -> Any:
        metadata: dict[str, Any] = dict(context.invocation_metadata() or ())
        try:
            # The gateway's polls would bury every other trace.
            with nullcontext() if scope is Scope.WITNESS else span(method.full_name, metadata.get("traceparent", "")):
                grant = verifier.grant(metadata.get("authorization", ""), expired_ok=expired_ok)
                grant.require(scope)
                return await handle(grant, request)
        except Exception as error:
            problem = as_problem(error)
        # Trailers are capped at 8 KB, and the text is percent-encoded.
        detail = problem.detail.encode()[:2000].decode(errors="ignore")
        return await context.abort(
            _CODES.get(problem.status, grpc.StatusCode.INTERNAL), detail, (("problem", problem.code),)
        )

    return grpc.unary_unary_rpc_method_handler(
        checked,
        message_factory.GetMessageClass(method.input_type).FromString,
        message_factory.GetMessageClass(method.output_type).SerializeToString,
    )


async def all_up(*peers: Peer) -> dict[str, bool]:
    return dict(
        zip((peer.name for peer in peers), await asyncio.gather(*(peer.is_up() for peer in peers)), strict=True)
    )
