"""Anthropic's Messages API, as a model whose thinking is hidden and is bound to all that came before it."""

import json
import re

from tests.agent.fakes.base import CACHED, INPUT, KEY, OUTPUT, Fake, pieces, require, require_name, sign, sse

WRITTEN = 300  # Input tokens written to the cache.
STOPS = {"length": "max_tokens", "content_filter": "refusal"}
ERRORS = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


class Anthropic(Fake):
    model, path = "anthropic/claude-sonnet-5", "/v1/messages"

    def check(self, body, headers):
        require(headers["x-api-key"] == KEY, "invalid x-api-key", 401)
        require(headers["anthropic-version"] and body.get("max_tokens"), "a version and max_tokens are required")
        require(json.dumps(body).count('"cache_control"') <= 4, "A maximum of 4 blocks with cache_control")
        messages, owed, used = body["messages"], [], set()
        require(messages[0]["role"] == messages[-1]["role"] == "user", "must start and end with a user message")
        for at, message in enumerate(messages):
            blocks = message["content"]
            require(blocks and message["role"] in ("user", "assistant"), "messages must have a role and content")
            answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            leading = [block.get("tool_use_id", "") for block in blocks[: len(owed)]]
            require(sorted(owed) == sorted(answered) == sorted(leading), "tool_use needs tool_result right after")
            owed = [block["id"] for block in blocks if block["type"] == "tool_use"]
            for block in blocks:
                if block["type"] == "text":
                    require(block["text"].strip(), "text content blocks must contain non-whitespace text")
                elif block["type"] == "thinking":
                    require(block["signature"] == self._signature(body, at), "bound to a different conversation")
                elif block["type"] == "tool_use":
                    require_name(block["name"])
                    require(re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]), "tool_use.id should match pattern")
                    require(block["id"] not in used, "tool_use ids must be unique")
                    require(isinstance(block["input"], dict), "tool_use.input should be a valid dictionary")
                    used.add(block["id"])
        if len(messages) > 1 and messages[-1]["content"][0]["type"] == "tool_result":
            blocks = messages[-2]["content"]
            # A call made under this very prefix had thinking, which must come back with it.
            ours = self._call_id(body, len(messages) - 2, 0) in [block.get("id") for block in blocks]
            require(not ours or blocks[0]["type"] == "thinking", "Expected `thinking`, but found `tool_use`")

    def _signature(self, body, upto):
        prefix = [body.get("system"), body.get("tools"), body["messages"][:upto]]
        unmarked = json.loads(json.dumps(prefix), object_hook=lambda each: each | {"cache_control": None})
        return sign(self.url, unmarked)

    def _call_id(self, body, upto, index):
        return f"toolu_{re.sub(r'[^a-zA-Z0-9]', '', self._signature(body, upto))[:22]}{index}"

    def events(self, body, step):
        def event(kind, **fields):
            return sse({"type": kind, **fields}, named=True)

        usage = {"input_tokens": INPUT, "output_tokens": 1}
        if '"cache_control"' in json.dumps(body):
            cache = {"cache_read_input_tokens": CACHED, "cache_creation_input_tokens": WRITTEN}
            usage |= {"input_tokens": INPUT - CACHED - WRITTEN, **cache}
        head = {"id": self.new_id("msg"), "type": "message", "role": "assistant", "model": body["model"]}
        yield event("message_start", message=head | {"content": [], "stop_reason": None, "usage": usage})
        yield event("ping")
        upto = len(body["messages"])
        signature = {"type": "signature_delta", "signature": self._signature(body, upto)}
        blocks = [({"type": "thinking", "thinking": "", "signature": ""}, [signature])]
        if step.parts:
            blocks.append(({"type": "text", "text": ""}, ({"type": "text_delta", "text": t} for t in self.texts(step))))
        for index, (name, arguments) in enumerate(step.calls):
            parts = ["", *pieces("" if arguments == "{}" else arguments)]
            call = {"type": "tool_use", "id": self._call_id(body, upto, index), "name": name, "input": {}}
            blocks.append((call, [{"type": "input_json_delta", "partial_json": part} for part in parts]))
        for index, (block, deltas) in enumerate(blocks):
            yield event("content_block_start", index=index, content_block=block)
            yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
            yield event("content_block_stop", index=index)
        if step.error:
            yield sse(self.error(529, step.error), named=True)
        elif not step.cut:
            stop = {"stop_reason": STOPS.get(step.finish) or ("tool_use" if step.calls else "end_turn")}
            yield event("message_delta", delta=stop | {"stop_sequence": None}, usage={"output_tokens": OUTPUT})
            yield event("message_stop")

    def error(self, status, message):
        return {"type": "error", "error": {"type": ERRORS.get(status, "api_error"), "message": message}}

    def results(self):
        blocks = [block for message in self.requests[-1]["messages"] for block in message["content"]]
        return [block["content"] for block in blocks if block["type"] == "tool_result"]
