"""DeepCritical: a research assistant whose verdicts trace to checked quotes and to cells that rerun."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepcritical import models
    from deepcritical.errors import DeepCriticalError, InputError
    from deepcritical.library import Library
    from deepcritical.run import Run, open_run, research, start
    from deepcritical.run.checking import check
    from deepcritical.run.pooling import pool
    from deepcritical.settings import Settings
    from deepcritical.widgets import panel

__version__ = "0.1.0"
__all__ = [
    "DeepCriticalError",
    "InputError",
    "Library",
    "Run",
    "Settings",
    "check",
    "models",
    "open_run",
    "panel",
    "pool",
    "research",
    "start",
]

_HOMES = {
    "DeepCriticalError": "errors",
    "InputError": "errors",
    "Library": "library",
    "Run": "run",
    "Settings": "settings",
    "check": "run.checking",
    "open_run": "run",
    "panel": "widgets",
    "pool": "run.pooling",
    "research": "run",
    "start": "run",
}


def __getattr__(name: str) -> Any:
    """Nothing loads before it is needed."""
    if name == "models":
        return import_module("deepcritical.models")
    if name not in _HOMES:
        raise AttributeError(f"module 'deepcritical' has no attribute {name!r}")
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if name in ("start", "open_run", "research") and hasattr(shell, "kernel"):
        load_ipython_extension(shell)
    return getattr(import_module(f"deepcritical.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(_: object) -> None:
    """`%load_ext deepcritical` gives the `%%research` magic, and shows a run as a live panel."""
    import_module("deepcritical.widgets").install()
