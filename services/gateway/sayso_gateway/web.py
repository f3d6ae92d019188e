"""The built web app. Any address that is not a file is one of its pages."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Scope


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        asset = path.startswith("assets/")  # Named by content, so it never changes.
        try:
            response = await super().get_response(
                path if asset or (Path(path).suffix and "/" not in path) else "index.html", scope
            )
        except HTTPException as error:
            return PlainTextResponse(error.detail, error.status_code)
        response.headers["cache-control"] = "public, max-age=31536000, immutable" if asset else "no-cache"
        return response


def web_app(folder: Path) -> ASGIApp:
    return GZipMiddleware(_Files(directory=folder), compresslevel=5)
