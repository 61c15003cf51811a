"""Pool a table of studies, without a run."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from deepcritical import charts, library, stats
from deepcritical.models import Measure, MetaAnalysis, Pooled
from deepcritical.models.pooling import readable

if TYPE_CHECKING:
    from pandas import DataFrame


class Pool(MetaAnalysis):
    """A meta-analysis that displays as its forest plot."""

    @property
    def pooled(self) -> Pooled:
        """The estimate and interval to quote, on the scale people read."""
        values = {name: readable(self.measure, value) for name, value in self.headline}
        return Pooled(measure=self.measure, k=self.k, **values)

    @property
    def studies(self) -> "DataFrame":
        """Each study's effect on the scale people read, and its weight in percent."""
        from pandas import DataFrame

        return DataFrame(
            {"study": effect.study}
            | {name: readable(self.measure, value) for name, value in effect.point}
            | {"weight": effect.weight}
            for effect in self.effects
        )[["study", "estimate", "ci_lower", "ci_upper", "weight"]]

    def forest(self) -> charts.Chart:
        return charts.forest(self)

    def funnel(self) -> charts.Chart:
        return charts.funnel(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self.forest()._repr_mimebundle_() | {"text/plain": str(self)}


def pool(
    table: "str | Path | DataFrame",
    measure: str | None = None,
    *,
    subgroup: str | None = None,
    moderator: str | None = None,
) -> Pool:
    """Pool a study table by every model. The measure defaults to the one that the columns give."""
    chosen = cast(Measure, measure.upper()) if measure else None
    rows = library.read_study_table(table)
    return Pool(**dict(stats.meta_analyse(rows, chosen, subgroup=subgroup, moderator=moderator)))
