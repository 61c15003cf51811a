"""One built-in server for any MCP client, over stdio or streamable HTTP."""

import secrets
import socket
import sys
from contextlib import suppress

from mcp.server import MCPServer
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from deepcritical.errors import InputError
from deepcritical.settings import Settings

PORTS = {"search": 8001, "code": 8002, "rag": 8003, "viz": 8004}
HOST = "127.0.0.1"
# Data files and full texts travel inside requests.
MAX_REQUEST_BYTES = 128 * 2**20


def serve(name: str, settings: Settings, http: bool = False, port: int | None = None) -> None:
    """Serve until the client leaves or Ctrl-C. Port 0 takes any that is free."""
    if name not in PORTS:
        raise InputError(f'There is no server "{name}". Choose one of: {", ".join(PORTS)}.')
    with suppress(KeyboardInterrupt):
        if http:
            with _listen(PORTS[name] if port is None else port) as listener:
                _serve_http(_build(name, settings), listener, settings)
        else:
            _build(name, settings).run("stdio")


def _build(name: str, settings: Settings) -> MCPServer:
    if name == "search":
        from deepcritical.tools import search

        return search.server(settings)
    if name == "code":
        from deepcritical.tools import code

        return code.server(settings, templates=False)
    if name == "rag":
        from deepcritical.library import Library
        from deepcritical.tools import rag

        return rag.server(
            settings, Library(*settings.library, settings=settings) if settings.library else None
        )
    from deepcritical.tools import viz

    return viz.server()


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"{port} is not a port. Choose one from 1024 to 65535.")
    try:
        return socket.create_server((HOST, port))
    except OSError:
        raise InputError(f"Port {port} is in use or not permitted. Choose another with --port.") from None


def _serve_http(server: MCPServer, listener: socket.socket, settings: Settings) -> None:
    import uvicorn

    given = settings.mcp_token and settings.mcp_token.get_secret_value().strip()
    token = given or secrets.token_urlsafe(32)
    app = server.streamable_http_app(host=HOST, max_request_body_size=MAX_REQUEST_BYTES)
    print(f"Serving {server.name} at http://{HOST}:{listener.getsockname()[1]}/mcp", file=sys.stderr)
    print(f"Authorization: Bearer {'<your mcp_token>' if given else token}", file=sys.stderr, flush=True)
    config = uvicorn.Config(_guarded(app, token), log_level="warning", ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run(sockets=[listener])


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    """On a shared machine, every user can reach loopback."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _bears(Headers(scope=scope), token):
            await app(scope, receive, send)
        else:
            message = "Send this server's token as the header Authorization: Bearer TOKEN."
            await PlainTextResponse(message, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    return guard


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, offered = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(offered.encode("latin-1"), token.encode())
