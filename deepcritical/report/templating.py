"""The templates of cells, sections and pages. Each kind quotes what is put into it, so text stays text."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from deepcritical.report import markup, wording


def python(template: str, /, **values: object) -> str:
    """The code of a cell. These templates write outside text only through `repr`."""
    return _environment("cells").get_template(f"{template}.py.jinja").render(values).strip()


def markdown(template: str, /, **values: object) -> str:
    return _environment("sections").get_template(f"{template}.md.jinja").render(values).strip()


def html(template: str, /, **values: object) -> str:
    return _environment("pages").get_template(f"{template}.html.jinja").render(values)


def asset(name: str) -> str:
    return files(__package__).joinpath("templates", "pages", name).read_text(encoding="utf-8")


@cache
def _environment(folder: str) -> Environment:
    quoting: dict[str, dict[str, Any]] = {
        "sections": {"finalize": markup.escape_part},
        "pages": {"autoescape": True},
    }
    environment = Environment(
        loader=PackageLoader(__package__, f"templates/{folder}"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **quoting.get(folder, {}),
    )
    filters = (repr, wording.count, wording.day, wording.listing, wording.sentence, wording.upfirst)
    environment.filters.update({function.__name__: function for function in filters})
    return environment
