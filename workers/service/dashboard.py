"""The dashboard's files. They hold no data, so they need no token; the page calls operations."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

FILES = Path(__file__).parent / "static"


def routes() -> list[BaseRoute]:
    return [Route("/", _page), Mount("/assets", StaticFiles(directory=FILES))]


async def _page(request: Request) -> Response:
    return FileResponse(FILES / "index.html")
