"""JSON Schemas that every provider accepts and that cost few tokens."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

# Lists an optional argument as required. Allowed to skip order_type, a small model invents a limit price.
ASK_FOR = "ask_for"


class _Portable(GenerateJsonSchema):
    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # An optional argument is simply left out.


def portable_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema(schema_generator=_Portable)
    return _tidy(schema, schema.pop("$defs", {}))


def _tidy(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    noise = ("$ref", "title", "additionalProperties", "maxLength", "minLength", ASK_FOR)
    tidy = {key: value for key, value in schema.items() if key not in noise and value not in (None, "")}
    if "properties" in tidy:
        if asked := [name for name, each in tidy["properties"].items() if ASK_FOR in each]:
            tidy["required"] = [*tidy.get("required", []), *asked]
        tidy["properties"] = {name: _tidy(each, definitions) for name, each in tidy["properties"].items()}
    if "items" in tidy:
        tidy["items"] = _tidy(tidy["items"], definitions)
    return tidy
