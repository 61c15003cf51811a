"""Open JupyterLab on the starter notebook, with this Python as its kernel."""

import os
import sys
from importlib.resources import files
from pathlib import Path

from deepcritical.errors import InputError

STARTER = "DeepCritical.ipynb"


def launch(args: list[str]) -> int:
    """Run JupyterLab until it is shut down. `args` are passed on to it."""
    notebook = place_starter(Path.cwd())
    # A user's own "python3" kernel may be another Python, and would otherwise come first.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    from jupyterlab.labapp import LabApp

    flags = [f"--LabApp.default_url=/lab/tree/{notebook.name}", *args]
    LabApp.launch_instance(argv=flags)  # type: ignore[no-untyped-call]
    return 0


def place_starter(folder: Path) -> Path:
    """A notebook of that name that is there already is the user's work, and stays as it is."""
    notebook = folder / STARTER
    try:
        with notebook.open("xb") as copy:
            copy.write((files(__package__) / "starter.ipynb").read_bytes())
    except FileExistsError:
        pass
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written to: {error.strerror}. Start from a folder of your own."
        ) from None
    return notebook
