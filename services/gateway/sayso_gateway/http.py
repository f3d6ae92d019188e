"""The shapes that all routes share."""

import json
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, StringConstraints

from sayso_core.wire import dumps
from sayso_proto import common_pb2

ID_PATTERN = r"^[A-Za-z0-9_.:-]{1,128}$"

Id = Annotated[str, StringConstraints(pattern=ID_PATTERN)]
Fields = dict[str, Any]  # A body that the service behind the route checks.


class Body(BaseModel):
    """An unknown field is an error: a caller must not believe that it had an effect."""

    model_config = ConfigDict(extra="forbid")


class Json(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return dumps(content)


def as_document(body: Fields) -> common_pb2.Json:
    return common_pb2.Json(text=json.dumps(body).encode())  # orjson would refuse an absurdly large integer.


def download(content: AsyncIterator[bytes], name: str, media_type: str) -> Response:
    return StreamingResponse(
        content, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
