"""Check each thing that a run depends on, and say how to fix what does not work."""

import asyncio
from typing import Literal, NamedTuple

from deepcritical import kernel, nlp, sources
from deepcritical.errors import DeepCriticalError
from deepcritical.settings import Settings


class Check(NamedTuple):
    name: str
    result: Literal["ok", "note", "failed"]
    detail: str


async def examine(settings: Settings) -> list[Check]:
    groups = await asyncio.gather(
        _claude(settings),
        _services(settings),
        asyncio.to_thread(_sandbox, settings),
        asyncio.to_thread(_exporters),
    )
    return [check for group in groups for check in group] + _models(settings)


async def _claude(settings: Settings) -> list[Check]:
    if not settings.uses_claude:
        return [
            Check(
                "Claude", "note", "Not in use, so the local engine answers. Set ANTHROPIC_API_KEY to use it."
            )
        ]
    from deepcritical.reasoning.claude import check_key

    try:
        return [Check("Claude", "ok", await check_key(settings))]
    except DeepCriticalError as error:
        return [Check("Claude", "failed", str(error))]


async def _services(settings: Settings) -> list[Check]:
    if not settings.services:
        return [Check("Services", "note", "Not checked, since no source is chosen.")]
    return [
        Check(probe.service, "ok" if probe.ok else "failed", probe.detail)
        for probe in await sources.probe(settings)
    ]


def _sandbox(settings: Settings) -> list[Check]:
    status = kernel.sandbox_status(settings)
    return [Check("Sandbox", "note" if status.level in ("none", "gateway") else "ok", status.message)]


def _models(settings: Settings) -> list[Check]:
    return [
        Check("Model", "ok", f"{model.name} is cached.")
        if model.cached
        else Check(
            "Model", "note", f"{model.name} ({model.megabytes} MB) will download when it is first needed."
        )
        for model in nlp.model_status(settings)
    ]


def _exporters() -> list[Check]:
    """Export a small notebook through each, as nbconvert finds it."""
    from nbconvert import get_exporter
    from nbformat import v4

    notebook = v4.new_notebook(cells=[v4.new_markdown_cell("# A check")])
    checks = []
    for name in ("deepcritical_html", "deepcritical_markdown", "deepcritical_pdf"):
        try:
            get_exporter(name)().from_notebook_node(notebook)
            checks.append(Check("Exporter", "ok", name))
        except Exception as error:
            checks.append(Check("Exporter", "failed", f"{name}: {error} Install DeepCritical again."))
    return checks
