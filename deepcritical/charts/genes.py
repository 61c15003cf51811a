"""A gene's dossier: where it is expressed, and what kind of evidence its GO annotations rest on."""

from collections import Counter
from collections.abc import Sequence

from deepcritical.charts.chart import Chart, notice
from deepcritical.charts.marks import Areas, Axis, Labels, Panel, box, short
from deepcritical.models import FusedDataset

_TISSUES = 12
_EVIDENCE = {
    "Experiment": ("EXP", "IDA", "IPI", "IMP", "IGI", "IEP"),
    "High-throughput experiment": ("HTP", "HDA", "HMP", "HGI", "HEP"),
    "Phylogeny": ("IBA", "IBD", "IKR", "IRD"),
    "Computational analysis": ("ISS", "ISO", "ISA", "ISM", "IGC", "RCA"),
    "Author or curator": ("TAS", "NAS", "IC"),
    "Automatic, unreviewed": ("IEA",),
}
_KINDS = {code: kind for kind, codes in _EVIDENCE.items() for code in codes}

Bars = Sequence[tuple[str, float]]


def gene(dataset: FusedDataset) -> Chart:
    name = dataset.symbol or dataset.gene_id
    tissues = sorted(dataset.expression_data.get("tissues", {}).items(), key=lambda pair: -pair[1])
    kinds = Counter(
        _KINDS.get(note.evidence_code, "Other") for note in dataset.annotations if not note.negated
    )
    top = f", top {_TISSUES} of {len(tissues)}" if len(tissues) > _TISSUES else ""
    groups: dict[str, Bars] = {
        f"Median expression ({dataset.expression_data.get('unit', 'unit not stated')}){top}": [
            (tissue.replace("_", " "), level) for tissue, level in tissues[:_TISSUES]
        ],
        "GO annotations, by evidence": [(kind, kinds[kind]) for kind in (*_EVIDENCE, "Other") if kinds[kind]],
    }
    groups = {title: bars for title, bars in groups.items() if bars}
    if not groups:
        return notice(name, f"There is no expression or GO data for {name}.")
    rows = max(map(len, groups.values()))
    sides = [(0.0, 0.48), (0.52, 1.0)] if len(groups) == 2 else [(0.0, 1.0)]
    panels = [_bars(*group, rows, *side) for group, side in zip(groups.items(), sides, strict=True)]
    leaders = [f"{title}: {max(bars, key=lambda bar: bar[1])[0]} leads." for title, bars in groups.items()]
    return Chart(title=name, alt=" ".join([f"{name}.", *leaders]), height=20 * rows + 50, panels=panels)


def _bars(title: str, bars: Bars, rows: int, left: float, right: float) -> Panel:
    start = 0.25 / (right - left)
    scale = (0.87 - start) / (max(value for _, value in bars) or 1)
    ends = [start + scale * value for _, value in bars]
    figures = [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for _, value in bars]
    return Panel(
        left=left,
        right=right,
        y=Axis(start=rows - 0.4, end=-1.8),
        marks=[
            Areas(
                paths=[box(start, end, row - 0.32, row + 0.32) for row, end in enumerate(ends)], tone="accent"
            ),
            Labels(items=[(0, -1.2, title)], bold=True),
            Labels(items=[(0, row, short(label, 28)) for row, (label, _) in enumerate(bars)]),
            Labels(items=[(end + 0.012, row, figures[row]) for row, end in enumerate(ends)], tone="muted"),
        ],
    )
