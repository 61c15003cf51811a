"""The templates of cells and pages. Each kind quotes what is put into it, so that text stays text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def _environment(folder: str) -> Environment:
    return Environment(
        loader=PackageLoader(__package__, f"templates/{folder}"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def python(template: str, /, **values: object) -> str:
    """The code of a cell. Templates write outside text only through `repr`."""
    environment = _environment("cells")
    environment.filters["repr"] = repr
    return environment.get_template(f"{template}.py.jinja").render(values).strip()
