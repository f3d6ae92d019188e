"""Ollama's /api/chat, behind a key. It checks little beyond the types in its api/types.go."""

import json

from tests.agent.fakes.base import INPUT, KEY, OUTPUT, Fake, as_object, require


class Ollama(Fake):
    model, path, content_type = "ollama_chat/qwen3:8b", "/api/chat", "application/x-ndjson"

    def check(self, body, headers):
        require(headers["authorization"] == f"Bearer {KEY}", "unauthorized", 401)
        # The real one would drop the start of the prompt in silence.
        require(len(json.dumps(body)) / 4 < body["options"].get("num_ctx", 4096), "the context is too small")
        for message in body["messages"]:
            require(isinstance(message.get("content", ""), str), "cannot unmarshal into content of type string")
            for call in message.get("tool_calls", ()):
                require(isinstance(call["function"]["arguments"], dict), "cannot unmarshal into arguments")
        for tool in body.get("tools", ()):
            require(isinstance(tool["function"]["parameters"]["type"], str), "cannot unmarshal into type")

    def events(self, body, step):
        def line(message, **more):
            head = {"model": body["model"], "created_at": "2027-01-01T00:00:00Z", "done": False}
            whole = head | {"message": {"role": "assistant", "content": ""} | message} | more
            return json.dumps(whole, ensure_ascii=False) + "\n"

        yield line({"thinking": "Let me see."})
        yield from (line({"content": text}) for text in self.texts(step))
        for index, (name, arguments) in enumerate(step.calls):
            yield line(
                {"tool_calls": [{"function": {"index": index, "name": name, "arguments": as_object(arguments)}}]}
            )
        if step.error:
            yield json.dumps(self.error(500, step.error)) + "\n"
        elif not step.cut:
            counts = {"prompt_eval_count": INPUT, "eval_count": OUTPUT} if self.counts_tokens else {}
            yield line({}, done=True, done_reason=step.finish or "stop", **counts)

    def error(self, status, message):
        return {"error": message}

    def results(self):
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]
