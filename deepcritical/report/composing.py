"""Gathers the cells of a report, numbering its tables, figures and citations as they come."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from deepcritical.models import Cell, Paper, ReportSection
from deepcritical.report import markup, templating, wording
from deepcritical.report.checking import CITATION, UNCITED
from deepcritical.report.citations import Bibliography
from deepcritical.report.figures import Figure
from deepcritical.report.formats import blocks
from deepcritical.report.markup import Markdown

_NUMBER_COLUMN = re.compile(r"Size|Matched|Retrieved|Weight|H\d+")
_MARKS = re.compile(f"({CITATION.pattern.replace('(', '(?:')}|{re.escape(UNCITED)})")


class Composer:
    def __init__(self, citable: Mapping[str, Paper]) -> None:
        self.cells: list[dict[str, Any]] = []
        self._citable = citable
        self._numbers = Counter[str]()

    def text(self, id: str, template: str, /, **values: object) -> None:
        source = templating.markdown(
            template, table=self._table, prose=self._prose, cite=markup.cite, **values
        )
        self.markdown(id, re.sub(r"\n{3,}", "\n\n", source))

    def markdown(self, id: str, source: str) -> None:
        if source:
            self.cells.append({"cell_type": "markdown", "id": id, "metadata": {}, "source": source})

    def code(self, id: str, title: str, source: str, outputs: list[dict[str, Any]], **about: object) -> None:
        self._numbers["cell"] += 1
        count = {"execution_count": self._numbers["cell"]}
        self.cells.append(
            {
                "cell_type": "code",
                "id": id,
                "metadata": {blocks.KEY: {"title": title, **about}},
                "source": source,
                "outputs": [
                    each | count if each["output_type"] == "execute_result" else each for each in outputs
                ],
                **count,
            }
        )

    def figure(self, figure: Figure) -> None:
        try:
            drawn = result(figure.chart)
        except ValueError:
            self.markdown(figure.id, f"*The {markup.escape(figure.title)} could not be drawn.*")
            return
        self.code(figure.id, wording.upfirst(figure.title), figure.code, [drawn], only_draws=True)
        self.cells[-1]["metadata"]["jupyter"] = {"source_hidden": True}
        self._caption(figure.id, figure.caption)

    def ran(self, id: str, cell: Cell) -> None:
        """A cell that ran during the research, with the outputs that it gave."""
        source, title = cell.block.code, cell.title
        if cell.author == "model":
            language = [] if cell.block.language == "python" else ["--language", cell.block.language]
            source = f"%%sandboxed {markup.one_line(shlex.join([*language, *cell.files]))}\n{source}"
            title += " (written by a model)"
            if not any(each["id"] == "sandbox" for each in self.cells):
                self.code("sandbox", "Sandbox for model-written cells", "%load_ext deepcritical.kernel", [])
        self.text(f"{id}-label", "cell", cell=cell)
        self.code(id, title, source, cell.result.outputs, author=cell.author)
        if cell.result.exit_code:
            # With this tag, "Run All" goes on past the error.
            self.cells[-1]["metadata"]["tags"] = ["raises-exception"]
        elif alts := [
            block.alt for block in blocks.outputs(self.cells[-1]) if isinstance(block, blocks.Picture)
        ]:
            self._caption(id, wording.sentence(alts[-1].partition("\n")[0] or title))

    def resolve_citations(self, style: bytes) -> Bibliography:
        """Number the papers in the order in which they are cited, and print each citation in the style."""
        prose = [cell for cell in self.cells if cell["cell_type"] == "markdown"]
        papers = [self._citable[key] for cell in prose for key in markup.CITED.findall(cell["source"])]
        bibliography = Bibliography(style, list({paper.id: paper for paper in papers}.values()))

        def printed(group: re.Match[str]) -> str:
            keys = markup.CITED.findall(group.group())
            space = "" if bibliography.raised else " "
            return space + bibliography.cite(
                [(self._citable[key], key * key.startswith("F")) for key in keys]
            )

        for cell in prose:
            cell["source"] = re.sub(
                f" ?(?:{markup.CITED.pattern} ?)*{markup.CITED.pattern}", printed, cell["source"]
            )
        return bibliography

    def _caption(self, id: str, text: str) -> None:
        self.markdown(f"{id}-caption", f"{self._numbered('Figure')} {markup.escape(text)}")

    def _numbered(self, kind: str) -> str:
        self._numbers[kind] += 1
        return f"**{kind} {self._numbers[kind]}.**"

    def _table(self, caption: str, found: Iterable[Mapping[str, str]]) -> Markdown:
        """Columns that are empty throughout are left out, and so is a table with no rows."""
        rows = list(found)
        if not rows:
            return Markdown()
        columns = [column for column in rows[0] if any(row[column] for row in rows)]
        lines: list[list[str]] = [
            [markup.escape(column) for column in columns],
            ["--:" if _NUMBER_COLUMN.fullmatch(column) else ":--" for column in columns],
            *([_table_cell(row[column]) for column in columns] for row in rows),
        ]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return Markdown(f"{self._numbered('Table')} {markup.escape(caption)}\n\n{table}")

    def _prose(self, section: ReportSection) -> Markdown:
        paragraphs = [
            "".join(map(self._stretch, _MARKS.split(text))) for text in section.content.split("\n\n")
        ]
        marked = section.basis and UNCITED in section.content
        notes = [
            "† Uncited background: the model's own, traced to no source." if marked else "",
            section.note,
        ]
        if any(notes):
            paragraphs.append(f"<small>{markup.escape(' '.join(notes))}</small>")
        return Markdown("\n\n".join(paragraph.strip() for paragraph in paragraphs))

    def _stretch(self, text: str) -> str:
        if text == UNCITED:
            return "<sup>†</sup>"
        cited = CITATION.fullmatch(text)
        return markup.cite(cited[1]) if cited and cited[1] in self._citable else markup.escape_part(text)


def result(value: Any) -> dict[str, Any]:
    """What a kernel gives for a cell that ends with this value."""
    return {"output_type": "execute_result", "data": value._repr_mimebundle_(), "metadata": {}}


def _table_cell(text: str) -> str:
    return text if isinstance(text, Markdown) else markup.escape(wording.upfirst(text) or "–")
