"""The panel's JavaScript and CSS, joined as they load, and plotly.js."""

import re
from importlib.resources import files

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_STYLES = ("theme", "controls", "marks", "frame", "form", "status", "hypotheses", "evidence", "analysis")


def script() -> str:
    """One module, which is all that anywidget takes. The parts share a scope, so their names must differ."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            source = _read("scripts", name)
            for needed in _IMPORT.findall(source):
                add(needed)
            modules[name] = _IMPORT.sub("", source)

    add("panel.js")
    return "\n".join(modules.values())


def style() -> str:
    return "\n".join(_read("styles", f"{name}.css") for name in _STYLES)


def plotly() -> bytes:
    return (files("plotly") / "package_data" / "plotly.min.js").read_bytes()


def _read(folder: str, name: str) -> str:
    return (files(__package__) / folder / name).read_text(encoding="utf-8")
