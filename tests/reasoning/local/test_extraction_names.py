"""How arms, their sizes and outcomes are known under a paper's own names. Every paper is fictional."""

import pytest

from deepcritical.models import Paper, Protocol
from deepcritical.reasoning.local.extraction import extract

TITLE = "Zorbamab for adults with dragon pox"
METHODS = "We randomly assigned 298 adults to zorbamab (n = 150) or placebo (n = 148)."
COUNTS = [12, 150, 30, 148]


def read(results, outcome="mortality", *, methods=METHODS, title=TITLE, **parts):
    paper = Paper(id="p", title=title, abstract=f"Methods: {methods} Results: {results}")
    return extract(Protocol(**{"exposure": "zorbamab", "outcome": outcome, **parts}), paper)


def values(extraction):
    return [number.value for number in extraction.numbers]


@pytest.mark.parametrize(
    ("methods", "results"),
    [
        (
            "Group 1 (n = 148) consisted of adults who were treated for a month in the first years with"
            " placebo. Group 2 (n = 150) consisted of those treated in later years with zorbamab.",
            "Mortality was 30/148 and 12/150 in groups 1 and 2, respectively.",
        ),
        (
            "Adults were randomised to zorbamab (n = 150, group A) or observation (n = 148, group B).",
            "There were 12 deaths in group A and 30 in group B.",
        ),
        (
            "Adults were randomly assigned (150 to antibody, 148 to no antibody).",
            "There were 12 deaths in the antibody group and 30 in the no-antibody group.",
        ),
        (
            "We randomised adults to an intervention group (IG), given zorbamab, or a control group (CG).",
            "Mortality was 30/148 in the CG and 12/150 in the IG.",
        ),
        (METHODS, "Death occurred in 12/150 (8%) zorbamab patients and 30/148 (20%) controls."),
        (METHODS, "Mortality differed, at 30 (20.3%) vs 12 (8.0%)."),
        (
            METHODS,
            "Rash occurred in 2 patients on placebo and 9 on zorbamab. Mortality was seen in 30 and 12"
            " patients, respectively.",
        ),
    ],
    ids=["described", "bracketed", "untreated", "abbreviated", "after", "by percentage", "in order"],
)
def test_arms_are_known_by_the_papers_own_names(methods, results):
    assert values(read(results, methods=methods)) == COUNTS


def test_groups_that_both_had_the_exposure_are_not_compared():
    methods = "Adults were randomised to receive daily zorbamab (group A); weekly zorbamab (group B)."
    assert not read("Mortality was 12/150 in group A and 30/148 in group B.", methods=methods).numbers


def test_a_combination_is_one_name():
    methods = "We assigned 150 adults to combination therapy and 148 to monotherapy at random."
    results = "There were 12 deaths with zorbamab in combination with quixadone and 30 with quixadone alone."
    found = read(
        results, methods=methods, exposure="zorbamab combined with quixadone", comparator="quixadone"
    )
    assert values(found) == COUNTS


@pytest.mark.parametrize(
    "methods",
    [
        "The zorbamab group (n = 150) was infused. The control group (n = 148) rested.",
        "In all, 148 and 150 patients were assigned to the control and the experimental groups.",
        "We enrolled 298 adults. Of these, 148 adults chose to stay at home (control arm) and 150 adults"
        " chose a stay in hospital (intervention arm).",
    ],
)
def test_arm_sizes_may_be_far_from_their_arms(methods):
    results = "There were 12 deaths in the zorbamab group and 30 in the control group."
    assert values(read(results, methods=methods)) == COUNTS


def test_percentages_tie_counts_to_sizes_only_if_they_leave_no_choice():
    methods = "Adults were randomised to the one regimen (n = 148) or the other (n = 150)."
    results = "Death occurred in 12 ({}%) with zorbamab and 30 ({}%) with placebo."
    assert values(read(results.format("8.0", "20.3"), methods=methods)) == COUNTS
    assert not read(results.format(8, 20), methods=methods).numbers


def test_relapses_count_people_only_in_cancer():
    results = "There were 12 relapses in the zorbamab group and 30 in the placebo group."
    assert values(read(results, "relapse", title="Zorbamab in scale cancer")) == COUNTS
    assert not read(results, "relapse").numbers


def test_dying_of_a_disease_is_not_getting_it():
    results = (
        "Fewer died from gout with zorbamab (12 deaths, 2% per year) than placebo (30 deaths, 5% per year)."
    )
    assert values(read(results, "death from gout")) == COUNTS
    assert not read(results, "gout").numbers


@pytest.mark.parametrize(
    ("printed", "outcome"),
    [("A favourable outcome", "good functional outcome"), ("FB", "fire breathing (FB)")],
)
def test_an_outcome_has_other_names(printed, outcome):
    results = f"{printed} was seen in 12/150 with zorbamab and 30/148 with placebo."
    assert values(read(results, outcome)) == COUNTS


def test_groups_formed_after_the_event_are_not_arms():
    assert not read("Mortality was 12/150 in the rash group and 30/148 in the no-rash group.").numbers
