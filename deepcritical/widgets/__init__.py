"""The JupyterLab panel. It shows a run and passes on the user's commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepcritical.run import Run
    from deepcritical.widgets.widget import Panel

__all__ = ["install", "panel"]


def panel(run: "Run | str | Path | None" = None, **options: Any) -> "Panel":
    """The panel: empty, or on a run or its folder. `options` are settings that its form starts from."""
    from deepcritical.widgets.widget import Panel

    install()
    return Panel(run, **options)


def install() -> None:
    """In IPython, register `%%research`, and in a notebook display each `Run` as a live panel."""
    from deepcritical.widgets import magics

    magics.register()
