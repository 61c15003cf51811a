import pytest

from deepcritical.settings import Settings
from deepcritical.sources import Client
from tests.servers.literature import Loopback


class Replay(Loopback):
    """Sends scripted replies in turn, and the last one for ever. Anything else is not found."""

    def __init__(self):
        super().__init__()
        self.scripts = {}

    def on(self, route, *replies):
        """A reply is a body, a tuple of body, status and headers, or a function of the handler."""
        self.scripts[route] = list(replies)

    def respond(self, request, handler):
        routes = [route for route in self.scripts if f"{request.service}/{request.path}".startswith(route)]
        script = self.scripts[max(routes, key=len)] if routes else [("Not found.", 404)]
        reply = script.pop(0) if len(script) > 1 else script[0]
        if callable(reply):
            reply(handler)
        else:
            handler.send(*reply if isinstance(reply, tuple) else (reply,))

    def client(self, **options):
        defaults = {"cache_days": 0, "http_retries": 0, "http_timeout": 5}
        return Client(Settings(**(self.settings | defaults | options)))

    async def run(self, function, *arguments, **options):
        async with self.client(**options) as client:
            return await function(client, *arguments)


@pytest.fixture
def replay():
    with Replay() as server:
        yield server
