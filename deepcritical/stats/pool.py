"""A set of studies on one measure, and everything that can be computed from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from deepcritical.models import Effect, Fit, Measure, MetaAnalysis, StudyRow
from deepcritical.models.pooling import Omission, Point, Step
from deepcritical.stats import bias, counts, heterogeneity, pooling
from deepcritical.stats.distributions import Vector
from deepcritical.stats.effects import Cells, cells_of, uses_counts

SPARSE = 5
"""A cell below this makes counts sparse."""
MAX_OMISSIONS = 100
"""Of a larger pool, only this many studies are left out in turn: those that pull hardest on the estimate."""


@dataclass(frozen=True)
class Member:
    row: StudyRow
    effect: Effect
    cells: Cells | None
    """The counts that the effect came from."""

    @classmethod
    def of(cls, row: StudyRow, effect: Effect, measure: Measure) -> "Member":
        return cls(row, effect, cells_of(row) if uses_counts(row, measure) else None)


@dataclass(frozen=True)
class Pool:
    measure: Measure
    members: Sequence[Member]

    @property
    def k(self) -> int:
        return len(self.members)

    @property
    def rows(self) -> list[StudyRow]:
        return [member.row for member in self.members]

    @property
    def effects(self) -> list[Effect]:
        return [member.effect for member in self.members]

    @cached_property
    def vectors(self) -> tuple[Vector, Vector]:
        return pooling.vectors(self.effects)

    @cached_property
    def random(self) -> Fit:
        return pooling.fit(*self.vectors)

    @cached_property
    def headline(self) -> Point:
        return pooling.headline(self.effects, self.random)

    @cached_property
    def shares(self) -> list[float]:
        """Each study's share of the random-effects weight."""
        weights = 1 / (self.vectors[1] + self.random.tau2)
        return [float(share) for share in weights / weights.sum()]

    @property
    def tables(self) -> list[Cells]:
        """The counts of every study, or of none."""
        tables = [member.cells for member in self.members if member.cells]
        return tables if len(tables) == self.k else []

    @cached_property
    def common(self) -> Point:
        sparse = any(min(table) < SPARSE for table in self.tables)
        exact = counts.mantel_haenszel(self.tables, self.measure) if sparse else None
        chosen = exact or pooling.fit(*self.vectors, "common")
        return Point(estimate=chosen.estimate, ci_lower=chosen.ci_lower, ci_upper=chosen.ci_upper)

    def only(self, members: Iterable[Member]) -> "Pool":
        return Pool(self.measure, list(members))

    @cached_property
    def omissions(self) -> list[tuple[Member, "Pool"]]:
        """Each study, with the pool that the others make."""
        pull = abs(self.vectors[0] - self.random.estimate) * self.shares
        chosen = sorted((-pull).argsort(kind="stable")[:MAX_OMISSIONS]) if self.k > 1 else []
        return [(self.members[i], self.only([*self.members[:i], *self.members[i + 1 :]])) for i in chosen]

    def analysis(self, empty_tables: Sequence[Cells] = ()) -> MetaAnalysis:
        """`empty_tables` are double-zero studies, which only Mantel–Haenszel can use."""
        y, v = self.vectors
        result = MetaAnalysis(
            measure=self.measure,
            k=self.k,
            effects=[
                effect.model_copy(update={"weight": 100 * share})
                for effect, share in zip(self.effects, self.shares, strict=True)
            ],
            headline=self.headline,
            cross_check=self.common,
            models={model: pooling.fit(y, v, model) for model in pooling.MODELS},
            tau2_interval=heterogeneity.q_profile(y, v) if self.k > 1 else None,
            cumulative=self._cumulative(),
        )
        if tables := self.tables:
            result.mantel_haenszel = counts.mantel_haenszel([*tables, *empty_tables], self.measure)
            result.peto = counts.peto(tables) if self.measure == "OR" else None
        if bias.has_funnel(y, v):
            result.egger = bias.egger(y, v)
            result.trim_and_fill = {model: bias.trim_and_fill(y, v, model) for model in ("common", "REML")}
        if self.k > 2:
            result.leave_one_out = [
                Omission(study=member.row.study, **rest.random.model_dump(include=set(Omission.model_fields)))
                for member, rest in self.omissions
            ]
        return result

    def _cumulative(self) -> list[Step]:
        dated = [(member.row.year, member) for member in self.members if member.row.year is not None]
        steps = []
        for end in sorted({year for year, _ in dated}) if len(dated) == self.k else []:
            known = self.only(member for year, member in dated if year <= end)
            steps.append(Step(**dict(known.headline), year=end, k=known.k))
        return steps
