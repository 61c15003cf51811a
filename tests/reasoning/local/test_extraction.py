"""Every paper here is fictional."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical.models import Hypothesis, Paper, Protocol, Reading
from deepcritical.reasoning.grounding import ground
from deepcritical.reasoning.local.extraction import describe, extract

TITLE = "Zorbamab for adults with dragon pox"
METHODS = "We randomly assigned 298 adults to zorbamab (n = 150) or placebo (n = 148)."
COUNTS = [12, 150, 30, 148]
RATIO = [0.39, 0.21, 0.74, 95]


def read(results, outcome="mortality", *, methods=METHODS, title=TITLE, body="", **parts):
    paper = Paper(id="p", title=title, abstract=f"Methods: {methods} Results: {results}", body=body)
    return extract(Protocol(**{"exposure": "zorbamab", "outcome": outcome, **parts}), paper)


def values(extraction):
    return [number.value for number in extraction.numbers]


@pytest.mark.parametrize(
    "results",
    [
        "Mortality was 12/150 (8%) with zorbamab and 30/148 (20%) with placebo.",
        "Death occurred in 30 of 148 patients given placebo and in 12 of 150 given zorbamab.",
        "There were 12 deaths in the zorbamab group and 30 in the placebo group.",
        "Twelve patients (8·0%) in the intervention group and 30 (20·3%) in the control group died.",
        "In the placebo and zorbamab groups, mortality was 20% (30/148) and 8% (12/150), respectively.",
        "Mortality was 30/148 and 12/150 with placebo and zorbamab, respectively.",
        "Mortality was lower with zorbamab than with placebo (12 [8%] of 150 vs 30 [20%] of 148).",
        "Compared with placebo, zorbamab reduced mortality (12/150 vs 30/148).",
        "Mortality was 12/150 with zorbamab plus standard care and 30/148 with standard care.",
        "Mortality differed (30/148 vs 12/150).",
        "Death occurred in 12 of 150 zorbamab patients and 30 of 148 placebo patients.",
        "In all, 42 patients died: 12 (8%) with zorbamab and 30 (20%) with placebo.",
        "Rash was more common with zorbamab than placebo (9/150 vs 2/148), but death was rarer"
        " (12/150 vs 30/148).",
        "Death came to 12/150 with zorbamab, 20/149 with quixadone and 30/148 with placebo.",
        "Mortality was 12/150 with\u00a0zorbamab and 30/148 in the usual\u2009care group.",
    ],
)
def test_counts_go_to_their_own_arms(results):
    assert values(read(results)) == COUNTS


def test_no_deaths_is_a_count():
    found = read("There were no deaths in the zorbamab group and 3 deaths in the placebo group.")
    assert values(found) == [0, 150, 3, 148]


def test_numbered_groups_are_known_from_their_introduction():
    methods = (
        "Adults were randomised. Group A (n = 148) received placebo and group B (n = 150) received zorbamab."
    )
    assert values(read("Mortality was 30/148 in group A and 12/150 in group B.", methods=methods)) == COUNTS


def test_a_named_dose_picks_its_arm():
    results = (
        "Mortality was 20/149 with 5 mg of zorbamab, 12/150 with 10 mg of zorbamab and 30/148 with placebo."
    )
    assert values(read(results, exposure="zorbamab 10 mg")) == COUNTS


def test_the_primary_outcome_stands_for_its_definition():
    results = "The primary outcome occurred in 12 of 150 with zorbamab and 30 of 148 with placebo."
    assert values(read(results, methods=f"{METHODS} The primary outcome was death.")) == COUNTS
    for other in ("death or stroke", "a score of 0 on a scale from 0 (well) to 6 (death)"):
        assert not read(results, methods=f"{METHODS} The primary outcome was {other}.").numbers


@pytest.mark.parametrize(
    ("printed", "measure"),
    [
        ("risk ratio, 0.39; 95% confidence interval [CI], 0.21 to 0.74", "RR"),
        ("HR 0·39 [95% CI 0·21–0·74]", "HR"),
        ("aOR = .39, 95%CI: .21, .74", "OR"),
        ("incidence rate ratio [95% CI] 0.39 [0.21-0.74]", "IRR"),
    ],
)
def test_counts_and_the_printed_ratio_are_both_given(printed, measure):
    found = read(f"Mortality was 12/150 with zorbamab and 30/148 with placebo ({printed}).")
    assert (values(found), found.measure, found.swapped) == (COUNTS + RATIO, measure, False)
    assert (found.intervention, found.comparator, found.outcome) == ("zorbamab", "placebo", "Mortality")


def test_a_null_result_that_names_no_arm_is_the_trials_own():
    assert values(read("Mortality did not differ (RR 0.9, 95% CI 0.7-1.16).")) == [0.9, 0.7, 1.16, 95]


def test_those_spared_are_inverted_and_those_who_improved_are_left_out():
    figures = "140/150 with zorbamab and 120/148 with placebo"
    assert read(f"No nausea was reported by {figures}.", "nausea").inverted
    assert "got better" in read(f"Nausea improved in {figures}.", "nausea").left_out


def test_an_interval_keeps_its_level():
    assert values(read("Zorbamab lowered mortality (HR 0.39, 90% CI 0.21 to 0.74).")) == [*RATIO[:3], 90]


def test_survivors_are_inverted_but_a_hazard_of_death_is_not():
    survivors = "In all, 138/150 with zorbamab and 118/148 with placebo survived."
    hazard = "Overall survival was longer with zorbamab than with placebo (HR 0.39, 95% CI 0.21-0.74)."
    turned = [
        read(text, outcome).inverted for text in (survivors, hazard) for outcome in ("death", "survival")
    ]
    assert turned == [True, False, False, True]


def test_a_ratio_against_the_exposure_is_swapped():
    found = read("Mortality was higher with placebo than with zorbamab (RR 2.5, 95% CI 1.4 to 4.7).")
    assert (values(found)[0], found.swapped) == (2.5, True)


def test_the_hypothesis_may_put_the_control_first():
    results = "Mortality was 12/150 with zorbamab and 30/148 with placebo."
    assert values(read(results, exposure="placebo", comparator="zorbamab")) == [30, 148, 12, 150]


def test_the_time_point_asked_for_is_taken_or_else_the_longest():
    results = (
        "Mortality was 5/150 with zorbamab vs 9/148 with placebo at 7 days, "
        "and 12/150 with zorbamab vs 30/148 with placebo by day 29."
    )
    assert values(read(results, "28-day mortality")) == values(read(results)) == COUNTS
    assert values(read(results, time_point="one week")) == [5, 150, 9, 148]
    assert "another time point" in read(results, time_point="1 year").left_out


@pytest.mark.parametrize(
    ("results", "reason"),
    [
        ("Death or stroke occurred in 12/150 with zorbamab and 30/148 with placebo.", "one of several"),
        ("Cardiac death occurred in 12/150 with zorbamab and 30/148 with placebo.", "narrower"),
        ("Death from sepsis occurred in 12/150 with zorbamab and 30/148 with placebo.", "narrower"),
        (
            "Among patients with 2 or more spots, mortality was 9/99 with zorbamab and 20/98 with placebo.",
            "subgroup",
        ),
        ("Mortality was 2/30 with zorbamab and 5/28 with placebo.", "part of each arm"),
        ("Mortality was 8% with zorbamab and 20% with placebo.", "neither counts"),
        ("Mortality was 12/150 (18%) with zorbamab and 30/148 (20%) with placebo.", "own percentages"),
        ("Mortality was 12/150 with zorbamab and 30/148 in the quixadone group.", "not clear"),
        ("Mortality was lower with zorbamab than with placebo (30/150 vs 12/148).", "order of the figures"),
        ("Zorbamab lowered mortality (HR 0.93, 95% CI 0.21 to 0.74).", "inside its interval"),
        ("Zorbamab lowered mortality (HR 2.5, 95% CI 1.4 to 4.7).", "opposite ways"),
        (
            "Death came to 5/75 with low-dose zorbamab, 7/75 with high-dose zorbamab and 30/148 with"
            " placebo.",
            "several arms",
        ),
    ],
)
def test_doubtful_figures_are_left_out_with_the_reason(results, reason):
    found = read(results)
    assert not found.numbers
    assert reason in found.left_out


@pytest.mark.parametrize(
    "results",
    [
        "Mortality was similar, but rash occurred in 12/150 with zorbamab and 30/148 with placebo.",
        "Zorbamab hastened recovery (rate ratio 1.3, 95% CI 1.1 to 1.5), and mortality was similar.",
        "In the zorbamab group, age was a predictor of mortality (HR 1.5, 95% CI 1.1-2.05).",
        "After adjustment for zorbamab use, sepsis raised mortality (HR 1.5, 95% CI 1.1-2.05).",
        "Zorbamab reduced mortality among smokers (HR 0.5, 95% CI 0.3-0.83).",
        "Mortality was 30/148 with placebo, 5/75 with low-dose zorbamab and 7/75 with high-dose zorbamab.",
        "In a previous trial, mortality was 12/150 with zorbamab and 30/148 with placebo.",
        "In all, 140 patients in the zorbamab group and 139 in the placebo group finished, recovered, or"
        " died.",
    ],
)
def test_figures_for_something_else_are_not_read(results):
    assert not read(results).numbers


def test_a_drug_that_everyone_took_is_not_the_exposure():
    found = read(
        "Mortality was 12/150 in the intervention group and 30/148 in the control group.",
        title="Yoga in patients receiving zorbamab",
        methods="Adults were randomised to yoga or usual care.",
    )
    assert not found.numbers


def test_a_cluster_trial_gives_its_ratio_alone():
    results = "Mortality was 12/150 with zorbamab and 30/148 with placebo (RR 0.39, 95% CI 0.21 to 0.74)."
    assert values(read(results, title=f"{TITLE}: a cluster-randomised trial")) == RATIO


def test_an_observational_study_gives_the_ratio_of_its_own_exposure():
    results = (
        "Gout was associated with age (OR 1.9, 95% CI 1.2-3.0). Dragon keeping was associated with a higher "
        "risk of gout (adjusted OR 2.5, 95% CI 1.4-4.7), as was tea (OR 1.5, 95% CI 1.1-2.0)."
    )
    found = read(
        results, "gout", exposure="dragon keeping", title="A case-control study", methods="We asked."
    )
    assert (values(found), found.swapped) == ([2.5, 1.4, 4.7, 95], False)


@pytest.mark.parametrize(
    "results",
    [
        "Pain scores were 3.1 ± 1.2 with zorbamab and 4.0 ± 1.5 with placebo.",
        "Mean pain was 4.0 (SD 1.5) in the placebo group and 3.1 (SD 1.2) in the zorbamab group.",
        "Mean (SD) pain was lower with zorbamab than with placebo, at 3.1 (1.2) vs 4.0 (1.5).",
    ],
)
def test_means_come_with_deviations_and_sizes(results):
    assert values(read(results, "pain")) == [3.1, 1.2, 150, 4.0, 1.5, 148]


@pytest.mark.parametrize(
    "results",
    [
        "Pain (mean ± SEM) was 3.1 ± 1.2 with zorbamab and 4.0 ± 1.5 with placebo.",
        "Pain was 3.1 ± 0.1 with zorbamab and 4.0 ± 0.1 with placebo.",
        "Median pain was 3.1 (1.2) with zorbamab and 4.0 (1.5) with placebo.",
        "At baseline, pain was 3.1 ± 1.2 with zorbamab and 4.0 ± 1.5 with placebo.",
        "The reduction in pain was 3.1 ± 1.2 with zorbamab and 2.0 ± 1.5 with placebo.",
        "Pain fell from 4.0 ± 1.5 to 3.1 ± 1.2 with zorbamab, unlike placebo.",
        "Pain medication was 3.1 ± 1.2 with zorbamab and 4.0 ± 1.5 with placebo.",
    ],
)
def test_errors_medians_baselines_and_changes_are_not_means(results):
    assert not read(results, "pain").numbers


def test_an_effect_size_takes_its_sign_from_the_wording():
    found = read(
        "Pain was lower with zorbamab than with placebo (Cohen's d = 0.6, 95% CI 0.4 to 0.8).", "pain"
    )
    assert (values(found), found.measure, found.swapped) == ([0.6, 0.4, 0.8, 95], "SMD", True)


@pytest.mark.parametrize(
    "table",
    [
        "| Outcome | Placebo (n=148) | Zorbamab (n=150) |\n|---|---|---|\n"
        "| Rash | 2 (1%) | 9 (6%) |\n| Death, n (%) | 30 (20) | 12 (8) |",
        "                  Zorbamab    Placebo\n                  (N=150)     (N=148)\n"
        "  **Mortality**\n  No. of deaths   12          30",
    ],
)
def test_tables_are_read_by_their_headers(table):
    assert values(read("See the table.", body=f"# Results\n\n{table}")) == COUNTS


def test_a_full_texts_discussion_is_not_read():
    body = "# Discussion\n\nElsewhere mortality was 12/150 with zorbamab and 30/148 with placebo."
    assert not read("All was well.", body=body).numbers


@given(
    st.integers(1, 200), st.integers(1, 200), st.integers(200, 5000), st.integers(200, 5000), st.booleans()
)
def test_any_table_survives_extraction_and_grounding(a, c, n, m, control_first):
    arms = [f"{a} of {n:,} ({a / n:.1%}) with zorbamab", f"{c} of {m:,} ({c / m:.1%}) with placebo"]
    text = f"Death occurred in {' and in '.join(reversed(arms) if control_first else arms)}."
    paper, protocol = Paper(id="p", abstract=text), Protocol(exposure="zorbamab", outcome="mortality")
    found = extract(protocol, paper)
    reading = Reading(quote=found.sentence, numbers=found.numbers)
    finding = ground(reading, Hypothesis(id="H1", statement="s", protocol=protocol), paper)
    assert [number.value for number in finding.numbers.values()] == [a, n, c, m]


WORDS = "death zorbamab placebo group vs and with 0 12 150 0.5 / % ( ) , ; ± n= HR CI - | \n respectively"


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=40))
def test_whatever_is_extracted_is_quoted_verbatim(words):
    paper = Paper(id="p", abstract=" ".join(words))
    found = extract(Protocol(exposure="zorbamab", outcome="death"), paper)
    assert all(quote in paper.text for quote in (found.sentence, *(number.quote for number in found.numbers)))


def test_three_remdesivir_reports_give_their_deaths(shared):
    protocol = Protocol(exposure="remdesivir", outcome="28-day mortality")
    paths = sorted((shared / "remdesivir" / "papers").iterdir())
    found = [extract(protocol, Paper(id=path.stem, body=path.read_text("utf-8"))) for path in paths]
    tables = [values(each)[:4] for each in found if each.numbers]
    ratio = sum(a * m / (n + m) for a, n, _, m in tables) / sum(c * n / (n + m) for _, n, c, m in tables)
    assert len(tables) == 3
    assert ratio == pytest.approx(0.93, abs=0.02)


@pytest.mark.parametrize(
    ("fields", "design", "species"),
    [
        ({"abstract": METHODS}, "randomised", "human"),
        ({"abstract": "This non-randomised study had 40 patients."}, "non-randomised", "human"),
        ({"abstract": "Patients were alternately assigned."}, "quasi-randomised", "human"),
        ({"abstract": "A cohort of women was followed. Randomised trials are needed."}, "cohort", "human"),
        ({"title": "Zorbamab in adults: study protocol for a randomised trial"}, "protocol", "human"),
        ({"abstract": "Adults will be randomised and will receive zorbamab."}, "protocol", "human"),
        ({"abstract": "We searched MEDLINE for randomised trials."}, "review", "unknown"),
        ({"abstract": METHODS, "publication_types": ["Meta-Analysis"]}, "review", "human"),
        ({"abstract": "Mice were randomly assigned to zorbamab."}, "laboratory", "animal"),
        ({"abstract": "Zorbamab killed cultured cells in vitro."}, "laboratory", "cell"),
        ({"abstract": "Dragons are large."}, "unknown", "unknown"),
    ],
)
def test_design_and_species(fields, design, species):
    found = describe(Paper(id="p", **fields))
    assert (found.design, found.species) == (design, species)


def test_the_sample_is_those_randomised():
    abstract = (
        "In total 900 patients were screened at random. Then 298 adults with dragon pox were randomised."
    )
    found = describe(Paper(id="p", abstract=abstract))
    assert (found.sample_size, found.population) == (298, "adults with dragon pox")
