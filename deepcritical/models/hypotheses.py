"""The question, its hypotheses, and the protocol that is frozen before any search."""

from datetime import date
from typing import Literal

from pydantic import ConfigDict, Field

from deepcritical.errors import InputError
from deepcritical.models.base import Record
from deepcritical.models.vocabulary import Measure

MAX_QUESTION_LENGTH = 1000


def clean_question(text: str, what: str = "question") -> str:
    """The text on one line, or an `InputError` if it is empty or too long."""
    text = text.strip()
    if len(text) > MAX_QUESTION_LENGTH:
        raise InputError(
            f"The {what} has {len(text):,} characters. Shorten it to {MAX_QUESTION_LENGTH:,} or fewer."
        )
    if not any(character.isalnum() for character in text):
        raise InputError(f'The {what} is empty. Write one such as "Does BCG prevent tuberculosis?"')
    return " ".join(text.encode(errors="replace").decode().split())


class ParsedQuery(Record):
    original_query: str
    improved_query: str
    research_mode: Literal["iterative", "deep"]
    key_entities: list[str] = Field(default_factory=list)
    research_questions: list[str] = Field(default_factory=list)
    claim: str | None = None
    """A yes/no question, or a claim, as a statement. It is the first hypothesis."""
    explore: bool = True
    """Whether to draw further hypotheses from the literature."""
    genes: list[str] = Field(default_factory=list)
    """Words of the question that may be gene symbols."""


class Protocol(Record):
    """What would count as an answer. Parts that the hypothesis does not name stay empty."""

    model_config = ConfigDict(frozen=True)

    population: str = ""
    exposure: str = ""
    comparator: str = ""
    outcome: str = ""
    time_point: str = ""
    measure: Measure | None = None
    """None leaves the choice to the data."""
    direction: Literal["increase", "decrease", "any"] = "any"
    """Of the outcome, with the exposure. "any" for a claim that names no direction."""
    negated: bool = False
    """The hypothesis denies the effect: "X does not reduce Y" is a negated "decrease"."""
    claim: Literal["causal", "associational"] = "causal"
    species: Literal["human", "any"] = "any"
    delta: float | None = Field(default=None, gt=0)
    """The smallest effect that matters, on the scale people read. None takes the labelled default."""
    strict: bool = False
    """The hypothesis itself names the size, which is `delta`."""
    frozen_on: date | None = None


class Proposal(Record):
    """A hypothesis as a reasoner proposes it."""

    statement: str
    rationale: str = ""
    testability: float = Field(default=0.0, ge=0.0, le=1.0)
    relevance: float = Field(default=1.0, ge=0.0, le=1.0)
    data_requirements: list[str] = Field(default_factory=list)
    expected_outcomes: list[str] = Field(default_factory=list)
    protocol: Protocol = Field(default_factory=Protocol)
    suggested_by: list[str] = Field(default_factory=list)
    """Ids of the papers it was drawn from, which cannot also confirm it."""

    @property
    def score(self) -> float:
        return round((self.testability + self.relevance) / 2, 2)


class Hypothesis(Proposal):
    id: str
    """H1, H2 and so on."""
    origin: Literal["question", "user", "exploratory"] = "question"

    @property
    def topic(self) -> str:
        """What it is about, without the direction that it predicts."""
        protocol = self.protocol
        if not (protocol.exposure and protocol.outcome):
            return self.statement
        against = f" versus {protocol.comparator}" if protocol.comparator else ""
        among = f" in {protocol.population}" if protocol.population else ""
        return f"{protocol.exposure}{against} and {protocol.outcome}{among}"
