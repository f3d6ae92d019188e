"""Slash commands: words that a person typed, matched to a tool's parameters."""

import re
from functools import cache

from pydantic import TypeAdapter, ValidationError

from sayso_core.problem import Problem, explain
from sayso_core.wire import dumps
from sayso_proto import tools_pb2 as pb
from sayso_tools.tool import Command, Tool

MAX_WORDS = 12
_FILLERS = {"at", "@"}
# 1,250 and 1,25,000 are grouped thousands. 1,5 could be a decimal comma, so it is left to fail.
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?")


class Slash:
    def __init__(self, tool: Tool, command: Command) -> None:
        name, *words = command.usage.split()
        self.name = name.removeprefix("/")
        self._tool = tool
        self._command = command
        self._parameters = [word.strip("<>[]") for word in words]
        self._adapter = cache(lambda name: TypeAdapter(tool.arguments.model_fields[name].rebuild_annotation()))
        if unknown := set(self._parameters) - set(tool.arguments.model_fields):
            raise TypeError(f"{name} names parameters that {tool.name} lacks: {unknown}")

    def message(self) -> pb.Command:
        command = self._command
        return pb.Command(
            name=self.name,
            usage=command.usage,
            description=command.description,
            example=command.example,
            parameters=self._parameters,
        )

    def parse(self, words: list[str]) -> pb.ToolCall:
        words = [word.removeprefix("@") for word in words if word.lower() not in _FILLERS]
        words = [word.replace(",", "") if _GROUPED.fullmatch(word) else word for word in words]
        hint = f"Use {self._command.usage}, as in {self._command.example}."
        if len(words) > MAX_WORDS or (words and not self._parameters):
            raise Problem(422, "bad_command", f"Too many words. {hint}")
        arguments = {**self._command.fixed, **self._assign(words)}
        try:
            self._tool.arguments.model_validate(arguments)
        except ValidationError as error:
            raise Problem(422, "bad_command", f"{explain(error).detail} {hint}") from None
        return pb.ToolCall(name=self._tool.name, arguments=dumps(arguments).decode())

    def _assign(self, words: list[str]) -> dict[str, str]:
        """One word each, but a word that does not fit its turn continues a name, as in "/chart hdfc bank 1h"."""
        values: list[str] = []
        for word in words:
            turn = self._parameters[len(values) : len(values) + 1]
            if values and not (turn and self._fits(turn[0], word)) and self._is_text(len(values) - 1, word):
                values[-1] += f" {word}"
            elif turn:
                values.append(word)
            else:
                raise Problem(422, "bad_command", f"“{word[:40]}” is one word too many. Use {self._command.usage}.")
        return dict(zip(self._parameters, values, strict=False))

    def _is_text(self, index: int, word: str) -> bool:
        schema = self._tool.schema["properties"][self._parameters[index]]
        last = index == len(self._parameters) - 1
        return schema["type"] == "string" and "enum" not in schema and (last or word[:1].isalpha())

    def _fits(self, parameter: str, word: str) -> bool:
        try:
            self._adapter(parameter).validate_python(word)
        except ValidationError:
            return False
        return True
