"""OpenAI's chat completions. It is stricter than the suite's usual model, with rules of compatible servers too."""

from itertools import pairwise

from tests.agent.fakes.base import CACHED, INPUT, KEY, OUTPUT, Fake, pieces, require, sse
from tests.support.model import history_fault

FIELDS = {"role", "content", "tool_calls", "tool_call_id"}


class Chat(Fake):
    model, base, path = "openai/gpt-5.4-mini", "/v1", "/v1/chat/completions"

    def check(self, body, headers):
        require(headers["authorization"] == f"Bearer {KEY}", "Incorrect API key provided", 401)
        messages = body["messages"]
        require(not (fault := history_fault(messages)), fault)
        for before, message in pairwise(messages):
            require(message.keys() <= FIELDS, f"unsupported property among {list(message)}")
            require(message["role"] != "user" or before["role"] in ("system", "assistant"), "roles must alternate")
            for call in message.get("tool_calls", ()):
                require(call.keys() == {"id", "type", "function"}, f"unsupported property among {list(call)}")
                require(len(call["id"]) <= 40, "tool_calls.id: string too long")

    def events(self, body, step):
        head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}

        def delta(finish=None, **fields):
            return sse(head | {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]})

        yield delta(role="assistant", content="")
        yield from (delta(content=text) for text in self.texts(step))
        for index, (name, arguments) in enumerate(step.calls):
            # Some compatible servers number their calls like this, afresh in each reply.
            call = {"index": index, "id": f"functions.{name}:{index}", "type": "function"}
            yield delta(tool_calls=[call | {"function": {"name": name, "arguments": ""}}])
            yield from (delta(tool_calls=[{"index": index, "function": {"arguments": p}}]) for p in pieces(arguments))
        if step.error:
            yield sse(self.error(500, step.error))
        elif not step.cut:
            yield delta(step.finish or ("tool_calls" if step.calls else "stop"))
            if self.counts_tokens:
                usage = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
                yield sse(head | {"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": CACHED}}})
            yield "data: [DONE]\n\n"

    def error(self, status, message):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    def results(self):
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]
