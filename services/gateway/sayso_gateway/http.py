"""The shapes that all routes share."""

from typing import Annotated

from fastapi import Response
from pydantic import BaseModel, ConfigDict, StringConstraints

from sayso_core.wire import dumps

ID_PATTERN = r"^[A-Za-z0-9_.:-]{1,128}$"

Id = Annotated[str, StringConstraints(pattern=ID_PATTERN)]


class Body(BaseModel):
    """An unknown field is an error: a caller must not believe that it had an effect."""

    model_config = ConfigDict(extra="forbid")


class Json(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return dumps(content)
