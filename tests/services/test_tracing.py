"""One trace for a turn, as a collector receives it."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.model import calls, fails, says
from tests.support.programs import eventually
from tests.support.stack import Stack


@pytest.fixture
def collector():
    spans = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            export = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["content-length"])))
            for batch in export.resource_spans:
                (service,) = [
                    each.value.string_value for each in batch.resource.attributes if each.key == "service.name"
                ]
                spans.extend((service, span) for scope in batch.scope_spans for span in scope.spans)
            self.send_response(200 if self.path == "/v1/traces" else 404)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", spans
        server.shutdown()


def test_a_turn_is_one_trace_from_question_to_fill_and_holds_no_secret(tmp_path, model, collector):
    endpoint, spans = collector
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_BSP_SCHEDULE_DELAY": "100", "OPENAI_API_KEY": "sk-ambient"}
    with Stack(tmp_path / "data", env=env) as stack:
        user = stack.owner
        user.connect(model, "openai/gpt-4o-mini")
        user.patch("/api/settings", {"trading_enabled": True})
        buy = calls("place_order", symbol="AAPL", side="buy", quantity=1)
        model.script(says("Hm. ") + calls("get_quote", symbol="AAPL"), buy, fails(500, "echo: private words"))
        turn = user.ask("private words")
        user.approve(turn.cards[0])
        user.follow(turn)
        user.get("/api/voice")

        def whole_trace():
            roots = [span for _, span in spans if span.name == "POST /api/runs"]
            trace = [(service, span) for service, span in spans if roots and span.trace_id == roots[0].trace_id]
            names, ids = [span.name for _, span in trace], {span.span_id for _, span in trace} | {b""}
            linked = all(span.parent_span_id in ids for _, span in trace)
            return linked and names.count("model") == 3 and "venue.place" in names and trace

        trace = eventually(whole_trace)
        eventually(lambda: "sayso-voice-session" in [service for service, _ in spans])
        logs = [stack.log(name) for name in stack.specs]

    assert {service for service, _ in trace} == {"sayso-gateway", "sayso-agent", "sayso-tools", "sayso-risk"}
    assert {"tool get_quote", "sayso.Market.GetQuote", "approve"} <= {span.name for _, span in trace}
    assert "private words" not in str([spans, logs])
    assert "sk-ambient" not in str(model.headers)
