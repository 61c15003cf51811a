"""The nbconvert exporters. JupyterLab imports this module as it starts, so each format loads when used."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbconvert.exporters.exporter import Exporter
from traitlets import default

if TYPE_CHECKING:
    from deepcritical.report.formats.blocks import Document

Resources = dict[str, Any]


class ReportExporter(Exporter):
    """Runs nbconvert's preprocessors, reads the notebook as blocks, and renders those."""

    suffix = ""

    @default("file_extension")
    def _suffix(self) -> str:
        return self.suffix

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> tuple[Any, Resources]:
        from deepcritical.report.formats import blocks

        notebook, resources = super().from_notebook_node(nb, resources, **kw)
        about = resources["metadata"]
        folder = Path(about["path"]) if "path" in about else None
        return self.render(blocks.read(notebook, about["name"], folder), resources), resources

    def render(self, document: "Document", resources: Resources) -> str | bytes:
        raise NotImplementedError


class HTMLReportExporter(ReportExporter):
    """One file with interactive plots and folded code, which makes no outside request."""

    export_from_notebook = "HTML (DeepCritical)"
    output_mimetype = "text/html"
    suffix = ".html"

    def render(self, document: "Document", resources: Resources) -> str:
        from deepcritical.report.formats import html

        return html.render(document)


class MarkdownReportExporter(ReportExporter):
    """Markdown, with a folder of figures."""

    export_from_notebook = "Markdown (DeepCritical)"
    output_mimetype = "text/markdown"
    suffix = ".md"

    def render(self, document: "Document", resources: Resources) -> str:
        from deepcritical.report.formats import markdown

        folder = resources.get("output_files_dir") or f"{resources['metadata']['name']}_files"
        text, resources["outputs"] = markdown.render(document, folder)
        return text


class PDFReportExporter(ReportExporter):
    """A typeset paper. It needs no LaTeX, pandoc or browser."""

    export_from_notebook = "PDF (DeepCritical)"
    output_mimetype = "application/pdf"
    suffix = ".pdf"

    def render(self, document: "Document", resources: Resources) -> bytes:
        from deepcritical.report.formats import pdf

        return pdf.render(document)
