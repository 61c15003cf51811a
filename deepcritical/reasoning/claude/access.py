"""What must be true of the settings before any call, and the check that `doctor` runs."""

from typing import get_args
from urllib.parse import urlsplit

from deepcritical.errors import ModelError
from deepcritical.settings import ModelRole, Settings


def models_of(settings: Settings) -> dict[str, str]:
    return {role: settings.model_for(role) for role in get_args(ModelRole)}


def api_key(settings: Settings) -> str:
    key = settings.anthropic_api_key.get_secret_value().strip() if settings.anthropic_api_key else ""
    if not key:
        raise ModelError("Claude needs a key. Set ANTHROPIC_API_KEY, or choose the local engine.")
    if not (key.isascii() and key.isprintable()):
        raise ModelError("ANTHROPIC_API_KEY holds characters that no key has. Copy the key again.")
    return key


def base_url(settings: Settings) -> str:
    url = (settings.anthropic_base_url or "https://api.anthropic.com").strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ModelError("ANTHROPIC_BASE_URL is not a web address. Write it as https://host/path.")
    # The SDK adds the version itself, and gateways often publish their address with it.
    return url.rstrip("/").removesuffix("/v1")


async def check_key(settings: Settings) -> str:
    """Ask each model for one word, and say how it stands. Raises `ModelError` with the fix."""
    from deepcritical.reasoning.claude.api import Api

    api = Api(settings)
    try:
        return " ".join([await api.check(model) for model in dict.fromkeys(models_of(settings).values())])
    finally:
        await api.aclose()
