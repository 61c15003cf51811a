import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical import sources
from deepcritical.errors import SourceError
from deepcritical.models import SearchQuery
from deepcritical.settings import Settings
from deepcritical.sources import queries, records
from deepcritical.sources.searching import SOURCES

QUERY = SearchQuery(text="unused", concepts=[["vitamin D", "calciferol"], ["fever"]])


def written(source, query=QUERY, **options):
    return SOURCES[source].write(query, Settings(**options))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("pubmed", "((vitamin D) OR calciferol) AND fever"),
        ("arxiv", '(all:"vitamin D" OR all:calciferol) AND all:fever'),
        ("europepmc", '(TITLE_ABS:"vitamin D" OR TITLE_ABS:calciferol) AND TITLE_ABS:fever'),
        ("openalex", '("vitamin D" OR calciferol) AND fever'),
        ("clinicaltrials", '("vitamin D" OR calciferol) AND fever'),
    ],
)
def test_concepts_are_written_in_each_syntax(source, expected):
    assert str(written(source)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Does a statin help in type 2 diabetes?", 'statin AND help AND "type 2" AND diabetes'),
        ("vitamin A in ALL", '"vitamin A" AND ALL'),
        ('fever") OR ti:x* NOT [pt]', 'fever AND "ti x" AND pt'),
        ("COVID‑19, p.V600E", '"COVID-19" AND "p.V600E"'),
    ],
)
def test_plain_text_is_searched_by_its_content_words(text, expected):
    assert str(written("openalex", SearchQuery(text=text))) == expected


@given(st.lists(st.sampled_from([*'"()[]*?:\\,| \n', "AND", "or", "NOT", "fever", "é", "2"])).map("".join))
def test_no_typed_character_becomes_syntax(text):
    terms = []
    queries.boolean(SearchQuery(text=f"itch {text}"), lambda term: terms.append(term) or term)
    assert all(
        re.fullmatch(r"\w+( \w+)?", term) and term.upper() not in ("AND", "OR", "NOT") for term in terms
    )


@pytest.mark.parametrize("text", ["?!", "of the", "fever itch " * 100])
async def test_an_empty_or_huge_query_is_never_sent(replay, text):
    result = await replay.run(sources.search, "clinicaltrials", SearchQuery(text=text))
    assert (result.record.status, replay.requests) == ("failed", [])


@pytest.mark.parametrize(
    ("source", "unapplied"),
    [("pubmed", 0), ("clinicaltrials", 0), ("europepmc", 1), ("biorxiv", 1), ("arxiv", 2), ("openalex", 2)],
)
def test_a_filter_is_applied_or_warned_of(source, unapplied):
    query = written(source, year_from=2011, designs="randomised", humans_only=True)
    assert "2011" in str(query)
    assert ("random" in str(query).lower()) == (unapplied < 2)
    assert len(query.warnings) == unapplied


def test_designs_are_filtered_all_together_or_not_at_all():
    query = written("pubmed", designs="randomised,laboratory")
    assert str(query) == str(written("pubmed"))
    assert "laboratory" in query.warnings[0]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<h4>Results</h4>p < 0.01 at <a year, n > 3", "Results: p < 0.01 at <a year, n > 3"),
        ("A.<h4>Aim:</h4> 10<sup>5</sup> on the 2<sup>nd</sup>", "A.\nAim: 10^5 on the 2nd"),
        ("&lt;i&gt;Zorba&lt;/i&gt; &amp; co", "Zorba & co"),
        ("O_LITGF{beta} 3{+/-}1 [&ge;]2 {unknown}C_LI", "TGFβ 3±1 ≥2 {unknown}"),
        ("<jats:p>One.</jats:p><jats:p>Two.</jats:p>", "One. Two."),
    ],
)
def test_markup_goes_and_results_stay(markup, text):
    assert records.plain(markup) == text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Ada van der Example", "van der Example, Ada"),
        ("Bo Li Jr.", "Li Jr., Bo"),
        ("Zorb Group", "Zorb Group"),
    ],
)
def test_names_are_written_family_first(name, expected):
    assert records.family_first(name) == expected


def test_a_query_without_words_says_what_to_do():
    with pytest.raises(SourceError, match="Name the exposure"):
        written("pubmed", SearchQuery(text="", concepts=[["*"]]))
