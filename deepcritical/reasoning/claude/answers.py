"""The shapes that Claude answers in, and how each becomes one of our records.

They are smaller than the records, and have no bounds or defaults, which structured output does not enforce.
What each field means is in the prompts.
"""

from functools import cache
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator
from pydantic.json_schema import GenerateJsonSchema

from deepcritical.models import (
    AgentSelectionPlan,
    AgentTask,
    CitedNumber,
    Design,
    Direction,
    Directness,
    KnowledgeGapOutput,
    Match,
    Measure,
    NumberName,
    Overview,
    ParsedQuery,
    Proposal,
    Protocol,
    Reading,
    Species,
    Stance,
)
from deepcritical.reasoning.claude.caller import Unusable
from deepcritical.reasoning.claude.prompting import clip
from deepcritical.reasoning.claude.wire import Json

_ESTIMATE = {"estimate", "ci_lower", "ci_upper", "ci_level"}
_ARMS = [
    {f"{number}_{arm}" for number in numbers for arm in ("treatment", "control")}
    for numbers in (("events", "total"), ("mean", "sd", "n"))
]


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _in_any_case(cls, value: object, info: ValidationInfo) -> object:
        """Models up to 5.5 may change the capitals of an enum's value."""
        if not isinstance(value, str):
            return value
        choices = _choices(cls.model_fields[str(info.field_name)].annotation)
        return next((choice for choice in choices if choice.lower() == value.lower()), value)


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@cache
def schema_of(shape: type[Answer]) -> Json:
    return shape.model_json_schema(schema_generator=_Untitled)


class ParseAnswer(Answer):
    improved_query: str
    key_entities: list[str]
    genes: list[str]
    claim: str
    explore: bool
    research_questions: list[str]

    def record(self, question: str) -> ParsedQuery:
        parts = _lines(self.research_questions, 5)
        return ParsedQuery(
            original_query=question,
            improved_query=self.improved_query.strip() or question,
            research_mode="deep" if len(parts) > 1 else "iterative",
            key_entities=_lines(self.key_entities, 10),
            research_questions=parts,
            claim=self.claim.strip() or None,
            genes=_lines(self.genes, 5),
            explore=self.explore or len(parts) > 1 or not self.claim.strip(),
        )


class PlanAnswer(Answer):
    note: str
    steps: list[str]

    def record(self) -> list[str]:
        if steps := _lines(self.steps, 6):
            return steps
        raise Unusable("it has no steps")


class Pick(Answer):
    number: int
    instruction: str


class Addition(Answer):
    agent: Literal["hypothesis", "search", "analysis"]
    hypothesis: str
    instruction: str


class SteerAnswer(Answer):
    note: str
    gaps: list[str]
    complete: bool
    picks: list[Pick]
    additions: list[Addition]

    def assessment(self) -> KnowledgeGapOutput:
        return KnowledgeGapOutput(
            research_complete=self.complete, outstanding_gaps=_lines(self.gaps, 4), thoughts=self.note
        )

    def selection(self, overview: Overview) -> AgentSelectionPlan:
        outstanding = dict(enumerate(overview.outstanding, 1))
        tasks = [
            task.model_copy(update={"query": clip(pick.instruction.strip(), 600) or task.query})
            for pick in self.picks
            if (task := outstanding.pop(pick.number, None))
        ]
        known = {standing.id for standing in overview.hypotheses}
        for addition in self.additions:
            context = {} if addition.agent == "hypothesis" else {"hypothesis": addition.hypothesis}
            task = AgentTask(
                agent_name=addition.agent, query=clip(addition.instruction, 600), context=context
            )
            if (not context or addition.hypothesis in known) and all(task.key != t.key for t in tasks):
                tasks.append(task)
        return AgentSelectionPlan(tasks=tasks)


class ProtocolPart(Answer):
    population: str
    exposure: str
    comparator: str
    outcome: str
    time_point: str
    direction: Literal["increase", "decrease", "any"]
    negated: bool
    claim: Literal["causal", "associational"]
    species: Literal["human", "any"]
    measure: Measure | None
    named_size: float | None

    def record(self) -> Protocol:
        delta = abs(self.named_size) if self.named_size else None
        return Protocol(**self.model_dump(exclude={"named_size"}), delta=delta, strict=delta is not None)


class FrameAnswer(Answer):
    rationale: str
    protocol: ProtocolPart
    data_requirements: list[str]
    expected_outcomes: list[str]
    testability: float

    def proposal(self, statement: str, **more: Any) -> Proposal:
        return Proposal(
            statement=statement,
            rationale=self.rationale,
            protocol=self.protocol.record(),
            data_requirements=_lines(self.data_requirements, 4),
            expected_outcomes=_lines(self.expected_outcomes, 4),
            testability=_score(self.testability),
            **more,
        )


class Idea(Answer):
    statement: str
    suggested_by: list[str]
    relevance: float
    test: FrameAnswer


class ProposeAnswer(Answer):
    note: str
    hypotheses: list[Idea]

    def record(self, paper_ids: set[str]) -> list[Proposal]:
        return [
            idea.test.proposal(
                clip(" ".join(idea.statement.split()), 500),
                relevance=_score(idea.relevance),
                suggested_by=[paper_id for paper_id in idea.suggested_by if paper_id in paper_ids],
            )
            for idea in self.hypotheses
            if idea.statement.strip()
        ]


class Value(Answer):
    name: NumberName
    value: float


class Printed(Answer):
    quote: str
    values: list[Value]


class FindingPart(Answer):
    quote: str
    design: Design
    species: Species
    population: str
    intervention: str
    comparator: str
    outcome: str
    time_point: str
    sample_size: int | None
    directness: Directness
    direction: Direction
    stance: Stance
    numbers: list[Printed]
    measure: Measure | None
    inverted: bool
    estimate_reversed: bool
    left_out: str
    confidence: float

    def record(self) -> Reading:
        numbers = [
            CitedNumber(name=value.name, value=value.value, quote=printed.quote or self.quote)
            for printed in self.numbers
            for value in printed.values
        ]
        names = {number.name for number in numbers}
        swapped = self.estimate_reversed and "estimate" in names and not any(arms <= names for arms in _ARMS)
        if self.estimate_reversed:
            # The arms run one way and the estimate the other, and a reading has only one `swapped`.
            numbers = [number for number in numbers if (number.name in _ESTIMATE) == swapped]
        rest = self.model_dump(exclude={"numbers", "estimate_reversed", "confidence"})
        return Reading(**rest, numbers=numbers, swapped=swapped, confidence=_score(self.confidence))


class ReadAnswer(Answer):
    finding: FindingPart | None

    def record(self) -> Reading:
        return self.finding.record() if self.finding else Reading()


class Pairing(Answer):
    number: int
    reason: str
    directness: Literal["direct", "partial", "indirect", "unrelated"]
    inverted: bool
    swapped: bool


class MatchAnswer(Answer):
    matches: list[Pairing]

    def record(self, count: int) -> list[Match]:
        found = {match.number: Match(**match.model_dump(exclude={"number"})) for match in self.matches}
        if missing := [number for number in range(1, count + 1) if number not in found]:
            raise Unusable(f"it leaves out comparisons {missing}")
        return [found[number] for number in range(1, count + 1)]


def _choices(annotation: object) -> list[str]:
    if isinstance(annotation, str):
        return [annotation]
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def _lines(lines: list[str], most: int) -> list[str]:
    """Distinct, short and few, since the manager is shown them again in every round."""
    return list(dict.fromkeys(clip(" ".join(line.split()), 240) for line in lines if line.strip()))[:most]


def _score(value: float) -> float:
    return min(1.0, max(0.0, value))
