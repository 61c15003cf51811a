import pytest

from deepcritical import sources
from deepcritical.models import SearchQuery

QUERY = SearchQuery(text="zorbamycin", limit=2)
MEAN = {"paramType": "MEAN", "dispersionType": "Standard Deviation", "unitOfMeasure": "degrees"}


def outcome(arms=("Placebo", "Arm B"), values=("12", "5"), **changes):
    ids = [f"OG{number}" for number in range(len(arms))]
    spread = {"spread": "1.5"} if "dispersionType" in changes else {}
    measurements = [{"groupId": id, "value": value} | spread for id, value in zip(ids, values, strict=True)]
    return {
        "title": r"Fever \[grade 2|3\]",
        "timeFrame": "28 days",
        "paramType": "COUNT_OF_PARTICIPANTS",
        "unitOfMeasure": "Participants",
        "groups": [{"id": id, "title": arm} for id, arm in zip(ids, arms, strict=True)],
        "denoms": [
            {"units": "Participants", "counts": [{"groupId": id, "value": f"4{id[-1]}"} for id in ids]}
        ],
        "classes": [{"categories": [{"measurements": measurements}]}],
    } | changes


def study(*outcomes, model="PARALLEL", number="NCT99999999", references=()):
    arms = [
        {"label": "Arm A", "type": "ACTIVE_COMPARATOR"},
        {"label": "Arm B", "type": "EXPERIMENTAL", "interventionNames": ["Drug: Zorbamycin"]},
    ]
    design = {"allocation": "RANDOMIZED", "interventionModel": model}
    protocol = {
        "identificationModule": {"nctId": number, "briefTitle": "A fictional trial"},
        "designModule": {"studyType": "INTERVENTIONAL", "designInfo": design},
        "armsInterventionsModule": {"armGroups": arms},
        "referencesModule": {"references": [{"pmid": pmid, "type": kind} for pmid, kind in references]},
    }
    results = {"resultsSection": {"outcomeMeasuresModule": {"outcomeMeasures": outcomes}}}
    return {"protocolSection": protocol} | (results if outcomes else {})


async def read(replay, record):
    replay.on("clinicaltrials", {"studies": [record]})
    return (await replay.run(sources.search, "clinicaltrials", QUERY)).papers[0]


async def test_two_arms_become_rows_whose_numbers_are_found_in_the_text(replay):
    paper = await read(replay, study(outcome(), outcome(("Arm B", "Arm A"), ("-0.5", "2"), **MEAN)))
    counts, means = ({name: one.value for name, one in row.numbers.items()} for row in paper.rows)
    assert counts == {"events_treatment": 5, "total_treatment": 41, "events_control": 12, "total_control": 40}
    assert (means["mean_treatment"], means["sd_control"], means["n_control"]) == (-0.5, 1.5, 41)
    row = paper.rows[0]
    assert (row.intervention, row.comparator, row.design) == ("Arm B (Zorbamycin)", "Placebo", "randomised")
    assert row.quote.text.startswith("| Fever [grade 2¦3] | 28 days |")
    for row in paper.rows:
        for span in (row.quote, *(number.span for number in row.numbers.values())):
            assert span == paper.span(span.start, span.end, span.place)


@pytest.mark.parametrize(
    "record",
    [
        study(outcome(("Placebo", "Low", "High"), ("12", "5", "4"))),
        study(outcome(("North", "South"))),
        study(outcome(values=("12", "NA"))),
        study(outcome(paramType="NUMBER", unitOfMeasure="Percentage of participants")),
        study(outcome(**MEAN | {"dispersionType": "Standard Error"})),
        study(outcome(typeUnitsAnalyzed="Eyes")),
        study(outcome(), model="CROSSOVER"),
    ],
)
async def test_doubtful_results_are_shown_and_give_no_row(replay, record):
    paper = await read(replay, record)
    assert ": 12" in paper.body
    assert paper.rows == []


async def test_a_registration_is_a_protocol_linked_only_to_its_own_report(replay):
    paper = await read(replay, study(references=[("1", "BACKGROUND"), ("2", "RESULT"), ("3", "DERIVED")]))
    assert (paper.publication_types, paper.body, paper.linked_ids) == (["Protocol"], "", ["pmid:2"])


async def test_trials_with_results_come_first_and_an_empty_page_is_not_the_end(replay):
    replay.on(
        "clinicaltrials",
        {"totalCount": 9, "studies": [study(number="NCT99999991")], "nextPageToken": "more"},
        {"totalCount": 1, "studies": [], "nextPageToken": "next"},
        {"studies": [study(outcome())]},
    )
    result = await replay.run(sources.search, "clinicaltrials", QUERY)
    assert [paper.id for paper in result.papers] == ["nct:NCT99999999", "nct:NCT99999991"]
    assert result.record.matched == 9
    assert replay.requests[2].params == replay.requests[1].params | {"pageToken": "next"}
