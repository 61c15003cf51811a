"""One function for each command. Each imports what it needs, so none pays for another."""

from argparse import Namespace
from typing import TYPE_CHECKING

import deepcritical as dc
from deepcritical.cli import printing
from deepcritical.cli.arguments import options
from deepcritical.cli.printing import say, say_json

if TYPE_CHECKING:
    from deepcritical.run import Run


def lab(arguments: Namespace) -> int:
    from deepcritical.widgets.lab import launch

    return launch(arguments.extra)


def demo(arguments: Namespace) -> None:
    from deepcritical.run import SAMPLE_QUESTIONS
    from deepcritical.run.folder import new_folder, slug

    settings = dc.Settings(library="sample", sources="none", engine="local")
    out = arguments.out or settings.runs_dir / "demo"
    say("The sample library holds a few published tables. It is not a current search.\n")
    for question in SAMPLE_QUESTIONS:
        _see_through(dc.start(question, settings=settings, out=new_folder(out, slug(question))), arguments)
        say("")


def ask(arguments: Namespace) -> None:
    given = {"hypotheses": arguments.hypothesis, "data": arguments.data, "out": arguments.out}
    _see_through(dc.start(arguments.question, **given, **options(arguments)), arguments)


def resume(arguments: Namespace) -> None:
    _see_through(dc.open_run(arguments.folder, **options(arguments)).resume(), arguments)


def update(arguments: Namespace) -> None:
    _see_through(dc.open_run(arguments.folder, **options(arguments)).update(), arguments)


def _see_through(run: "Run", arguments: Namespace) -> None:
    """Show progress until the run ends, then its result. After Ctrl-C that is a partial one."""
    from deepcritical.run import finish

    def show() -> None:
        say_json(run.outcome.data) if getattr(arguments, "json", False) else say(printing.outcome(run))

    if not getattr(arguments, "quiet", False):
        printing.watch(run)
    try:
        finish(run)
    except KeyboardInterrupt:
        show()
        raise
    show()


def batch(arguments: Namespace) -> None:
    from deepcritical.run.batch import read_questions, run_batch

    questions = read_questions(arguments.file)
    out = arguments.out or dc.Settings().runs_dir / arguments.file.stem
    watch = (lambda _: None) if arguments.quiet else printing.watch
    say(str(run_batch(questions, out, watch, **options(arguments))))


def verify(arguments: Namespace) -> int:
    result = dc.open_run(arguments.folder).verify()
    for line in [*result.errors, *(f"warning: {warning}" for warning in result.warnings)]:
        say(line)
    checked = ", ".join(f"{name}: {count}" for name, count in result.metadata.items())
    say(f"Verified ({checked})." if result.valid else f"Not verified. Faults: {len(result.errors)}.")
    return 0 if result.valid else 1


def export(arguments: Namespace) -> None:
    say(str(dc.open_run(arguments.folder).export(arguments.format)))


def pool(arguments: Namespace) -> None:
    pooled = dc.pool(
        arguments.file, arguments.measure, subgroup=arguments.subgroup, moderator=arguments.moderator
    )
    say_json(pooled.model_dump(mode="json")) if arguments.json else say(str(pooled))


def refs(arguments: Namespace) -> None:
    from deepcritical import library, report

    contents = library.read_papers(*arguments.files)
    papers = library.deduplicate(contents.papers) if arguments.dedupe else contents.papers
    for problem in contents.problems:
        say(f"warning: {problem}", progress=True)
    if arguments.json:
        say_json([report.csl(paper) for paper in papers])
    else:
        say("\n".join("\t".join([paper.id, paper.label, paper.title, paper.doi]) for paper in papers))
    merged = f", {len(papers):,} after merging duplicates" if arguments.dedupe else ""
    say(f"Records: {len(contents.papers):,}{merged}.", progress=True)


def serve(arguments: Namespace) -> None:
    from deepcritical.tools.serve import serve

    http = arguments.http or arguments.port is not None
    serve(arguments.name, dc.Settings(**options(arguments)), http, arguments.port)


def doctor(arguments: Namespace) -> int:
    from deepcritical.run.blocking import wait_for
    from deepcritical.run.doctor import examine

    checks = wait_for(examine(dc.Settings(**options(arguments))))
    for check in checks:
        say(f"{check.result:<7}{check.name:<20}{check.detail}")
    return int(any(check.result == "failed" for check in checks))
