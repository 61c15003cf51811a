import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings as property_settings

from tests.servers.literature import SERVICES

property_settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
property_settings.load_profile("quick")

SHARED = Path(__file__).parents[2] / "shared" / "data"
KEYS = ("ANTHROPIC_", "DEEPCRITICAL_", "NCBI_API_KEY", "OPENALEX_API_KEY")


@pytest.fixture(scope="session")
def shared():
    """The public reference data, which is kept beside the checkout."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the reference data is not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def _no_outside_world(request, tmp_path_factory):
    """Only `pytest -m live` sees the developer's keys and settings, or can reach an outside service."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as deaf:
        if request.config.option.markexpr != "live":
            for name in [name for name in os.environ if name.startswith(KEYS)]:
                patch.delenv(name)
            deaf.bind(("127.0.0.1", 0))
            for name in SERVICES:
                patch.setenv(f"DEEPCRITICAL_{name.upper()}_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        patch.setenv("DEEPCRITICAL_HOME", str(tmp_path_factory.mktemp("home")))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    """Each test has its own caches and working folder."""
    monkeypatch.setenv("DEEPCRITICAL_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
