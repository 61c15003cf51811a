"""The commands and their flags. This imports nothing heavy, so that `--help` is instant."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from deepcritical import __version__

SETTING = "setting:"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = build()
    arguments, extra = parser.parse_known_args(argv)
    if extra and arguments.command != "lab":
        parser.error(f"unrecognised arguments: {' '.join(extra)}")
    arguments.extra = extra
    return arguments


def options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings that were given as flags."""
    given = vars(arguments).items()
    return {
        name.removeprefix(SETTING): value
        for name, value in given
        if name.startswith(SETTING) and value is not None
    }


def build() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="deepcritical", description="From a question to checked verdicts and a report that reruns."
    )
    parser.add_argument("--version", action="version", version=f"deepcritical {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, *, folder: bool = False, json: str = "") -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text[0].upper() + text[1:] + ".")
        if folder:
            sub.add_argument("folder", metavar="DIR", type=Path, help="a run folder")
        if json:
            sub.add_argument("--json", action="store_true", help=f"print {json}")
        return sub

    command("lab", "open JupyterLab on the starter notebook; other flags go to JupyterLab")
    demo = command("demo", "answer the sample questions, with no key and no literature service")
    demo.add_argument("--out", metavar="DIR", type=Path, help="where the reports go (default: runs/demo)")

    ask = command("ask", "research a question", json="report.json")
    ask.add_argument("question")
    ask.add_argument("--hypothesis", action="append", default=[], metavar="TEXT", help="test this as given")
    ask.add_argument(
        "--data", action="append", default=[], metavar="FILE", help="your own CSV, TSV or xlsx table"
    )
    ask.add_argument(
        "--out", metavar="DIR", type=Path, help="the run folder (default: a new one under runs/)"
    )
    _run_settings(ask)

    _run_settings(command("resume", "go on with a partial or killed run", folder=True, json="report.json"))
    _run_settings(command("update", "search again and say what changed", folder=True, json="report.json"))
    command("verify", "check a run's quotes, numbers, verdicts and citations", folder=True)
    export = command("export", "write a run's report in one format", folder=True)
    export.add_argument("--format", required=True, choices=["ipynb", "html", "md", "pdf", "json"])

    batch = command("batch", "research a list of questions into one table; run it again to finish")
    batch.add_argument("file", metavar="FILE", type=Path, help='one question a line, or a "question" column')
    batch.add_argument(
        "--out", metavar="DIR", type=Path, help="where the runs go (default: runs/ and FILE's name)"
    )
    _run_settings(batch)

    pool = command("pool", "pool a table of studies", json="every model, on the analysis scale")
    pool.add_argument("file", metavar="FILE", type=Path)
    measures = ["RR", "OR", "RD", "MD", "SMD", "HR", "IRR", "ZCOR", "PLO"]
    pool.add_argument("--measure", type=str.upper, choices=measures, help="default: what the columns give")
    pool.add_argument("--subgroup", metavar="COLUMN", help="compare the groups that this column names")
    pool.add_argument("--moderator", metavar="COLUMN", help="regress on this numeric column")

    refs = command("refs", "read reference files", json="CSL-JSON")
    refs.add_argument("files", metavar="FILE", nargs="+", type=Path)
    refs.add_argument("--dedupe", action="store_true", help="merge duplicates")

    serve = command("serve", "serve one set of tools over MCP")
    serve.add_argument("name", choices=["search", "code", "rag", "viz"])
    serve.add_argument("--http", action="store_true", help="streamable HTTP on loopback, not stdio")
    serve.add_argument("--port", type=int, help="for HTTP (default: 8001 to 8004)")
    _source_settings(serve)
    _source_settings(
        command("doctor", "check Claude, the services, the sandbox, the models and the exporters")
    )
    return parser


def _setting(parser: Any, flag: str, metavar: str, text: str, name: str = "", **more: Any) -> None:
    parser.add_argument(
        flag, dest=SETTING + (name or flag[2:].replace("-", "_")), metavar=metavar, help=text, **more
    )


def _source_settings(parser: argparse.ArgumentParser) -> None:
    _setting(parser, "--library", "PATH", 'a file or folder of papers, or "sample"', action="append")
    _setting(
        parser, "--sources", "A,B", "of pubmed, biorxiv, arxiv, europepmc, clinicaltrials, openalex; or none"
    )


def _run_settings(parser: argparse.ArgumentParser) -> None:
    _source_settings(parser)
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    _setting(parser, "--engine", "NAME", "auto, claude or local", choices=["auto", "claude", "local"])
    _setting(parser, "--model", "NAME", "the Claude model")
    _setting(parser, "--mode", "NAME", "auto, iterative or deep", choices=["auto", "iterative", "deep"])
    _setting(parser, "--formats", "A,B", "of ipynb, json, html, md, pdf")
    _setting(parser, "--style", "NAME", "vancouver, apa, nature or a .csl file", name="citation_style")
    filters = parser.add_argument_group("what is searched")
    _setting(filters, "--year-from", "YEAR", "the earliest year of publication", type=int)
    _setting(filters, "--year-to", "YEAR", "the latest", type=int)
    _setting(filters, "--designs", "A,B", "such as randomised,cohort")
    filters.add_argument("--humans-only", dest=SETTING + "humans_only", action="store_const", const=True)
    _setting(filters, "--gaf", "FILE", "gene annotations to use instead of QuickGO", action="append")
    limits = parser.add_argument_group("limits")
    for name in ("hypotheses", "papers", "rounds", "tokens"):
        _setting(limits, f"--max-{name}", "N", "", type=int)
    for name in ("dollars", "seconds"):
        _setting(limits, f"--max-{name}", "N", "", type=float)
