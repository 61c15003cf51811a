"""Check what the user gave before anything starts, and keep the settings that belong to a run."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from deepcritical import library, report
from deepcritical.errors import InputError
from deepcritical.models import ResearchState, clean_question
from deepcritical.settings import SAMPLE, Settings

Paths = str | Path | Iterable[str | Path]
MOST_HYPOTHESES = 10

# A folder may come from anyone, so it never sets an address, a program to run or a consent.
_OF_THE_RUN = {
    *("engine", "model", "role_models", "prices", "local_profile", "mode", "concurrency"),
    *("max_hypotheses", "max_rounds", "max_stalls", "max_papers", "max_tokens", "max_dollars", "max_seconds"),
    *("sources", "library", "gaf", "year_from", "year_to", "designs", "humans_only"),
    *("full_texts", "chase_citations", "check_retractions", "citation_style", "formats"),
}


def configure(settings: Settings | None, options: dict[str, Any]) -> Settings:
    return settings.replace(**options) if settings else Settings(**options)


def pinned(settings: Settings) -> Settings:
    """The settings with nothing left to chance: one engine, named sources, and paths that hold anywhere."""
    if settings.engine == "claude" and settings.anthropic_api_key is None:
        raise InputError("The Claude engine needs a key. Set ANTHROPIC_API_KEY, or choose the local engine.")
    style = settings.citation_style
    report.read_style(style)
    return settings.replace(
        engine="claude" if settings.uses_claude else "local",
        sources=settings.services,
        library=[path if path == SAMPLE else _existing(path, "library") for path in settings.library],
        gaf=[_existing(path, "GAF file") for path in settings.gaf],
        citation_style=str(Path(style).expanduser().absolute()) if style.lower().endswith(".csl") else style,
    )


def stored(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", include=_OF_THE_RUN)


def restored(state: ResearchState, options: dict[str, Any]) -> Settings:
    """A stored run's settings, under any that the user gives now."""
    return Settings(
        **({name: value for name, value in state.config.items() if name in _OF_THE_RUN} | options)
    )


def statements(hypotheses: str | Iterable[str]) -> list[str]:
    texts = [hypotheses] if isinstance(hypotheses, str) else hypotheses
    cleaned = list(dict.fromkeys(clean_question(text, "hypothesis") for text in texts))
    if len(cleaned) > MOST_HYPOTHESES:
        raise InputError(f"A run tests at most {MOST_HYPOTHESES} hypotheses, and {len(cleaned)} were given.")
    return cleaned


def data_tables(data: Paths) -> dict[str, bytes]:
    """Each of the user's tables as a clean CSV, by its name in the run folder."""
    tables: dict[str, bytes] = {}
    for path in map(Path, [data] if isinstance(data, str | os.PathLike) else data):
        table = library.read_table(_existing(str(path), "data file"))
        if library.is_study_table(table):
            library.read_study_table(
                path.expanduser()
            )  # Names an impossible cell now, by the file's own rows.
        stem = "".join(c if c.isalnum() or c in "-_" else "_" for c in path.stem)
        name = (
            f"data/{stem}.csv" if f"data/{stem}.csv" not in tables else f"data/{stem}_{len(tables) + 1}.csv"
        )
        tables[name] = table.to_csv(index=False, lineterminator="\n").encode()
    return tables


def _existing(path: str, what: str) -> str:
    found = Path(path).expanduser()
    if not path or not os.path.exists(found):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise InputError(f'The {what} "{path}" does not exist. Check the path.')
    return str(found.absolute())
