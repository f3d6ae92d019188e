"""An OTLP/HTTP collector that only counts spans."""

import sys

from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def make_app() -> web.Application:
    spans = 0

    async def export(request: web.Request) -> web.Response:
        nonlocal spans
        batch = ExportTraceServiceRequest.FromString(await request.read())
        spans += sum(len(scope.spans) for resource in batch.resource_spans for scope in resource.scope_spans)
        return web.Response(content_type="application/x-protobuf")

    async def count(_: web.Request) -> web.Response:
        return web.json_response(spans)

    app = web.Application(client_max_size=2**24)
    app.add_routes([web.post("/v1/traces", export), web.get("/spans", count)])
    return app


if __name__ == "__main__":
    web.run_app(make_app(), host="127.0.0.1", port=int(sys.argv[1]), access_log=None, print=None)
