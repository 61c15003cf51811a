"""The `deepcritical` command. Results go to stdout and progress to stderr."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import cast

from deepcritical.cli.arguments import parse
from deepcritical.errors import DeepCriticalError, InputError, ModelError

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0 on success, 1 on a failed check or a fault, 2 on bad input and 130 on Ctrl-C."""
    arguments = parse(argv)
    if argv is None and arguments.command != "lab":
        # nbformat imports jsonschema, which spends two seconds compiling this optional checker of IRIs.
        sys.modules.setdefault("rfc3987_syntax", cast(ModuleType, None))
        # Searching the modules for garbage, as they load and on the way out, takes three seconds.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    from deepcritical.cli import commands

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # A console without Greek must not lose the result.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            return int(getattr(commands, arguments.command)(arguments) or 0)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (DeepCriticalError, OSError) as error:
        print(f"deepcritical: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError | ModelError) else 1
    except KeyboardInterrupt:
        return 130
