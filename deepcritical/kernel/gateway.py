"""A kernel behind a Jupyter gateway or server, over its REST API and WebSocket.

jupyter_server has a client for this, but it leaves the token off the WebSocket.
"""

import asyncio
import json
from urllib.parse import quote

import httpx
from jupyter_client.jsonutil import json_default
from jupyter_client.session import Session
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from deepcritical.errors import InputError, KernelError
from deepcritical.kernel.base import START_SECONDS, Kernel
from deepcritical.kernel.extractor import language_of
from deepcritical.kernel.lifeline import Lifeline
from deepcritical.kernel.outputs import MAX_BYTES, Halt, Message
from deepcritical.settings import Settings

LOST = "The connection to the gateway's kernel was lost, or the cell showed too much."


class GatewayKernel(Kernel):
    def __init__(self, settings: Settings) -> None:
        self._url = str(settings.gateway_url).rstrip("/")
        if not self._url.startswith(("http://", "https://")):
            raise InputError("gateway_url must start with http:// or https://.")
        token = settings.gateway_token
        self._headers = {"Authorization": f"token {token.get_secret_value()}"} if token else {}
        self._name = settings.kernel_name
        self._session = Session()
        self._creation: asyncio.Task[str] | None = None
        self._lifeline: Lifeline | None = None
        self._socket: ClientConnection | None = None

    async def start(self) -> None:
        # A request that is abandoned halfway would leave a kernel whose id nobody knows.
        self._creation = asyncio.create_task(self._create())
        url = await asyncio.shield(self._creation)
        try:
            self._socket = await connect(
                f"ws{url.removeprefix('http')}/channels",
                additional_headers=self._headers,
                open_timeout=START_SECONDS,
                close_timeout=1,
                max_size=2 * MAX_BYTES,
            )
            async with asyncio.timeout(START_SECONDS):
                await self._greet(self._socket)
        except (OSError, WebSocketException, ValueError, KeyError) as error:
            raise KernelError(
                f"The gateway's kernel gave no answer ({type(error).__name__}). "
                "Check that any proxy in front of gateway_url passes WebSockets."
            ) from None

    async def close(self) -> None:
        await asyncio.shield(asyncio.create_task(self._leave()))

    async def send(self, code: str) -> str:
        options = {"silent": False, "store_history": False, "allow_stdin": False, "stop_on_error": False}
        return await self._request("execute_request", {"code": code, "user_expressions": {}, **options})

    async def receive(self, seconds: float) -> Message | None:
        assert self._socket
        try:
            async with asyncio.timeout(seconds):
                frame = await self._socket.recv()
        except TimeoutError:
            return None
        except ConnectionClosed:
            raise Halt("dead kernel", LOST) from None
        message: Message = json.loads(frame) if isinstance(frame, str) else {}
        match message:
            case {"content": {"execution_state": "restarting" | "dead"}}:
                raise Halt("dead kernel", "The kernel died while it ran the cell.")
            case {"channel": "iopub", "header": {"msg_type": kind}, "parent_header": dict()}:
                return {**message, "msg_type": kind}
        return None

    async def check(self) -> None:
        """The gateway reports a death by itself, in a message."""

    async def _create(self) -> str:
        try:
            async with httpx.AsyncClient(headers=self._headers, timeout=START_SECONDS) as http:
                body = {"name": self._name} if self._name else {}
                reply = (await http.post(f"{self._url}/api/kernels", json=body)).raise_for_status()
            url = f"{self._url}/api/kernels/{quote(reply.json()['id'], safe='')}"
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            setting = "gateway_token" if status in (401, 403) else "gateway_url and kernel_name"
            raise KernelError(
                f"The gateway refused to start a kernel (HTTP {status}). Check {setting}."
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
            raise KernelError(f"No gateway answered ({type(error).__name__}). Check gateway_url.") from None
        self._lifeline = Lifeline(url=url, headers=self._headers)
        return url

    async def _greet(self, socket: ClientConnection) -> None:
        await self._request("kernel_info_request", {})
        while True:
            match json.loads(await socket.recv()):
                case {"content": {"language_info": {"name": str(name)}}}:
                    self.language = language_of(name)
                    return

    async def _request(self, kind: str, content: dict[str, object]) -> str:
        assert self._socket
        message = self._session.msg(kind, content)
        try:
            await self._socket.send(json.dumps({**message, "channel": "shell"}, default=json_default))
        except ConnectionClosed:
            raise Halt("dead kernel", LOST) from None
        return str(message["msg_id"])

    async def _leave(self) -> None:
        if self._creation:
            await asyncio.gather(self._creation, return_exceptions=True)
        if self._socket:
            await self._socket.close()
        if self._lifeline:
            await self._lifeline.cut()
