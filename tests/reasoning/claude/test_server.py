"""The stand-in must refuse what the service refuses, or the other tests prove little."""

import httpx
import pytest

from tests.servers.claude import KEY

USER = {"role": "user", "content": "Hello"}
CACHED = {"type": "text", "text": "Hello", "cache_control": {"type": "ephemeral"}}
THOUGHT = {"type": "thinking", "thinking": "", "signature": "c2ln"}
TOOL_USE = {"type": "tool_use", "id": "t", "name": "search", "input": {}}


def schema(**keywords):
    return {"output_config": {"format": {"type": "json_schema", "schema": keywords}}}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"tool_choice": {"type": "any"}}, "forced"),
        ({"temperature": 0}, "temperature"),
        ({"thinking": {"type": "enabled", "budget_tokens": 2048}}, "thinking"),
        ({"messages": [USER, {"role": "assistant", "content": "{"}]}, "prefill"),
        ({"messages": [USER, {"role": "assistant", "content": [THOUGHT, TOOL_USE]}, USER]}, "tool_result"),
        ({"system": [CACHED] * 5}, "cache_control"),
        (schema(type="array", items={"type": "number", "minimum": 0}), "minimum"),
        (schema(type="object", properties={}), "additionalProperties"),
    ],
)
def test_it_rejects(server, change, reason):
    body = {"model": "claude-sonnet-5-6", "max_tokens": 10, "messages": [USER]} | change
    url = f"{server.settings['anthropic_base_url']}/v1/messages"
    response = httpx.post(url, json=body, headers={"x-api-key": KEY}, verify=False, trust_env=False)
    assert response.status_code == 400
    assert reason in response.json()["error"]["message"]
