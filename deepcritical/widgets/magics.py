"""What IPython gains: the `%%research` magic, and a live display for every run."""

import shlex
from typing import Any

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.core.magic_arguments import MagicArgumentParser

from deepcritical.errors import DeepCriticalError
from deepcritical.run import Run, start


def register() -> None:
    shell: Any = get_ipython()
    if shell is None:
        return
    shell.register_magic_function(research, "cell")
    if hasattr(shell, "kernel"):
        shell.display_formatter.ipython_display_formatter.for_type(Run, _display)


def research(line: str, cell: str) -> Run:
    """Research the question in this cell, and show the live panel.

    %%research [NAME] [--library PATH|sample]... [--sources a,b|none] [--data FILE]... [--hypothesis TEXT]...
               [--engine auto|claude|local] [--mode auto|iterative|deep] [--max-hypotheses N] [--max-rounds N]
               [--out DIR] [--review] [--wait]

    The run is kept in the variable NAME. With --wait the cell ends when the run does.
    """
    options = {name: value for name, value in vars(_parser().parse_args(_words(line))).items() if value}
    name, wait = options.pop("name", None), options.pop("wait", False)
    if name and not name.isidentifier():
        raise UsageError(f'"{name}" cannot name a variable. Write the question on the next line.')
    if wait and options.get("review"):
        raise UsageError("A review needs a cell that has ended. Leave out --wait.")
    try:
        run = start(cell, **options)
    except DeepCriticalError as error:
        raise UsageError(str(error)) from None
    if name:
        shell: Any = get_ipython()
        shell.user_ns[name] = run
    return run.wait() if wait else run


def _parser() -> MagicArgumentParser:
    parser = MagicArgumentParser("%%research")
    parser.add_argument("name", nargs="?")
    parser.add_argument("--hypothesis", action="append", dest="hypotheses")
    for flag in ("--library", "--data"):
        parser.add_argument(flag, action="append")
    for flag in ("--sources", "--engine", "--mode", "--max-hypotheses", "--max-rounds", "--out"):
        parser.add_argument(flag)
    for flag in ("--review", "--wait"):
        parser.add_argument(flag, action="store_true")
    return parser


def _words(line: str) -> list[str]:
    """Split as a shell does, except that the backslashes of a Windows path stay."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return list(words)
    except ValueError:
        raise UsageError("A quotation mark is not closed. Close it and run the cell again.") from None


def _display(run: Run) -> None:
    from deepcritical.widgets.widget import Panel

    Panel(run).show()
