"""Tell what each column of a study table holds, from the names that people give them."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import get_args

from deepcritical.errors import InputError
from deepcritical.models import Measure

Candidates = dict[tuple[str, str], list[int]]

ARMS = ("treatment", "control")
BINARY = ("events_treatment", "total_treatment", "events_control", "total_control")
CONTINUOUS = ("mean_treatment", "sd_treatment", "n_treatment", "mean_control", "sd_control", "n_control")
INTERVAL = ("estimate", "ci_lower", "ci_upper")
CORRELATION = ("r", "n")
PROPORTION = ("events", "total")
SETS = (BINARY, CONTINUOUS, INTERVAL, CORRELATION, PROPORTION)


def _lookup(**names: str) -> dict[str, str]:
    return {word.strip(): meaning for meaning, words in names.items() for word in words.split(",")}


# Where several columns could describe the same thing, the earliest name here wins.
_DESCRIPTIONS = _lookup(
    study="study, study name, study label, study or subgroup, studlab, slab, trial name, author year, "
    "study id, first author, author, authors, trial, trial id, acronym, label, name, studie, paper, id",
    year="year, publication year, pub year, year of publication, study year, year published",
    population="population, participants, patients, condition",
    intervention="intervention, exposure, treatment, experimental",
    comparator="comparator, comparison, control, comparison group, control group",
    outcome="outcome, endpoint, outcome name, outcome measure",
    time_point="time point, timepoint, follow up, followup",
    design="design, study design, study type, type of study",
    species="species",
    measure="measure, effect measure, effect type, metric",
    registry_id="registry id, registration, trial registration, registration number, nct, nct id, nct number",
    doi="doi",
    pmid="pmid, pubmed id",
    credit="credit, source, data source, taken from, citation, reference",
    ci_level="ci level, confidence level, conf level",
    risk_of_bias="risk of bias, rob, overall risk of bias",
    excluded="excluded",
    inverted="inverted",
    swapped="swapped",
)
# The argument names of metafor, which many shared tables keep.
_CODES = _lookup(
    **{
        "events treatment": "ai, tpos, x 1 i, et, e 1, r 1, rt",
        "without treatment": "bi, tneg",
        "events control": "ci, cpos, x 2 i, ec, e 2, r 2, rc",
        "without control": "di, cneg",
        "n treatment": "n 1 i, nt, ne, nti",
        "n control": "n 2 i, nc, nci",
        "mean treatment": "m 1 i, me, m 1",
        "mean control": "m 2 i, mc, m 2",
        "sd treatment": "sd 1 i, s 1",
        "sd control": "sd 2 i, s 2",
        "r": "ri",
        "n": "ni",
        "events": "xi",
    }
)
_ARM_WORDS = _lookup(
    treatment="treatment, treated, treat, trt, tx, t, intervention, int, i, experimental, exp, e, active, "
    "exposed, drug, vaccine, vaccinated, 1",
    control="control, controls, ctrl, ctl, con, cont, c, placebo, comparator, comparison, comp, unexposed, "
    "untreated, unvaccinated, sham, usual, standard, 2, 0",
)
# In order of precedence: "number of events" counts events, and "lower OR" is a limit.
_QUANTITIES = _lookup(
    other="se, sem, error, p, pvalue, weight, percent, pct, rate, age, median, iqr, variance, "
    "log, ln, baseline",
    ci_lower="lower, low, lo, lcl, lci, lb, ll, lwr",
    ci_upper="upper, high, hi, up, ucl, uci, ub, ul, upr",
    sd="sd, std, stdev, stddev",
    mean="mean, average, avg",
    without="nonevents, noevents, noncases",
    events="events, event, ev, deaths, death, dead, died, cases, responders, successes, infections, positive",
    estimate="estimate, est, effect, es, rr, or, hr, irr, md, smd, rd",
    r="r, correlation, cor, corr",
    n="n, total, totals, tot, size, participants, patients, subjects, sample, randomised, randomized, number",
)
_FILLERS = set(
    re.findall(
        r"\w+",
        """of in the with group grp arm no num ci 95 90 99 limit bound conf confidence interval care point
        pearson coefficient adjusted value""",
    )
)
_PHRASES = {
    "standard deviation": "sd",
    "std dev": "sd",
    "risk ratio": "rr",
    "relative risk": "rr",
    "odds ratio": "or",
    "hazard ratio": "hr",
    "incidence rate ratio": "irr",
    "rate ratio": "irr",
    "standardised mean difference": "smd",
    "standardized mean difference": "smd",
    "mean difference": "md",
    "risk difference": "rd",
    "no events": "nonevents",
    "non events": "nonevents",
    "non cases": "nonevents",
    "ci start": "lower",
    "ci end": "upper",
}
_MEASURES: dict[str, Measure] = {name.lower(): name for name in get_args(Measure)}


@dataclass(frozen=True)
class Layout:
    """Column positions by meaning. `without_<arm>` counts those who had no event."""

    descriptions: dict[str, int]
    numbers: dict[str, int]
    measure: Measure | None
    """Where the estimate's column is named after it."""
    level: float | None
    """Where the limits' columns name one."""


def words(name: str) -> list[str]:
    spaced = " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))
    for phrase, short in _PHRASES.items():
        spaced = re.sub(rf"\b{phrase}\b", short, spaced)
    return spaced.split()


def measure_named(text: str) -> Measure | None:
    return next(
        (_MEASURES[word] for word in words(unicodedata.normalize("NFKC", text)) if word in _MEASURES), None
    )


def holds_counts(name: str) -> bool:
    return _meaning(name, coded=True)[0] in ("events", "without", "n")


def looks_like_studies(header: list[str]) -> bool:
    """True as well where columns are ambiguous, so that reading the table can say which."""
    found = _candidates(header)
    arms = [arm for quantity, arm in found if quantity in ("events", "mean") and arm]
    sizes = [arm for quantity, arm in found if quantity in ("n", "without") and arm in arms]
    if len(set(sizes)) >= 2 or (len(found.get(("events", ""), [])) == len(found.get(("n", ""), [])) == 2):
        return True
    if all((name, "") in found for name in INTERVAL):
        return True
    single = ("n", "") in found and (("r", "") in found or ("events", "") in found)
    return (single or len(set(arms) & set(ARMS)) == 2) and "study" in _descriptions(header, set())


def find_layout(header: list[str], name: str) -> Layout:
    numbers = _under_our_names(header) or _under_other_names(header, name)
    measure = measure_named(header[numbers["estimate"]]) if "estimate" in numbers else None
    levels = {"90", "99"} & set(words(header[numbers["ci_lower"]])) if "ci_lower" in numbers else set()
    level = float(levels.pop()) if levels else None
    return Layout(_descriptions(header, set(numbers.values())), numbers, measure, level)


def _meaning(name: str, coded: bool) -> tuple[str, str]:
    """A quantity and its arm: one of ARMS, the column's own word for it, or none."""
    parts = words(re.sub(r" \(\d+\)$", "", name))
    if coded or parts != ["ci"]:
        parts = _CODES.get(" ".join(parts), " ".join(parts)).replace("without", "nonevents").split()
    arms = {_ARM_WORDS[word] for word in parts if word in _ARM_WORDS}
    if len(arms) > 1:  # "control treatment", "drug 2"
        arms = {"control"}
    quantity = next((meaning for word, meaning in _QUANTITIES.items() if word in parts), "other")
    rest = [word for word in parts if word not in _QUANTITIES and word not in _FILLERS]
    if quantity in INTERVAL and arms == {"treatment"}:  # "treatment effect"
        return quantity, ""
    return quantity, arms.pop() if arms else " ".join(rest)


def _candidates(header: list[str]) -> Candidates:
    coded = "ai" in map(str.lower, header)
    found: Candidates = defaultdict(list)
    for index, name in enumerate(header):
        if (meaning := _meaning(name, coded))[0] != "other":
            found[meaning].append(index)
    return dict(found)


def _with_arms_settled(found: Candidates, header: list[str], name: str) -> Candidates:
    """An arm named after its drug is the treatment, provided that the other is plainly the control."""
    arms = sorted(
        {
            arm
            for quantity, arm in found
            if arm and quantity in ("events", "mean") and (("n", arm) in found or ("without", arm) in found)
        }
    )
    own = [arm for arm in arms if arm not in ARMS]
    if len(arms) < 2 or set(ARMS) <= set(arms):
        return found
    if len(own) > 1:
        columns = _listed([found[key][0] for key in found if key[1] in own], header)
        raise InputError(
            f"{name}: it is not clear which of {columns} are the treatment's and which the control's. "
            'Put "treatment" and "control" in their names.'
        )
    missing = next(arm for arm in ARMS if arm not in arms)
    return {(quantity, missing if arm == own[0] else arm): at for (quantity, arm), at in found.items()}


def _under_our_names(header: list[str]) -> dict[str, int]:
    """The product's own column names leave no doubt, however many sets of numbers stand side by side."""
    names = {"_".join(words(name)): index for index, name in enumerate(header)}
    sets = [roles for roles in SETS if all(role in names and f"{role}_2" not in names for role in roles)]
    if sets == [PROPORTION] and any(arm for _, arm in _candidates(header) if arm in ARMS):
        return {}  # These are only the sums of two arms.
    return {role: names[role] for roles in sets for role in roles}


def _under_other_names(header: list[str], name: str) -> dict[str, int]:
    found = _with_arms_settled(_candidates(header), header, name)
    wanted = {role: key for roles in _complete_sets(found) for role, key in roles.items()}
    if not wanted:
        raise InputError(_lacking(header, name))
    for role, key in wanted.items():
        if len(found[key]) > 1:
            raise InputError(
                f"{name}: {_listed(found[key], header)} could each be {role}. Keep one, and rename or "
                'remove the rest. The columns of an arm need "treatment" or "control" in their names.'
            )
    return {role: found[key][0] for role, key in wanted.items()}


def _complete_sets(found: Candidates) -> list[dict[str, tuple[str, str]]]:
    size = {arm: "n" if ("n", arm) in found else "without" for arm in ARMS}
    binary = {f"events_{arm}": ("events", arm) for arm in ARMS} | {
        f"{'total' if size[arm] == 'n' else 'without'}_{arm}": (size[arm], arm) for arm in ARMS
    }
    continuous = {f"{quantity}_{arm}": (quantity, arm) for arm in ARMS for quantity in ("mean", "sd", "n")}
    sets = [binary, continuous, {role: (role, "") for role in INTERVAL}, {"r": ("r", ""), "n": ("n", "")}]
    complete = [roles for roles in sets if all(key in found for key in roles.values())]
    # Beside the columns of an arm, plain "events" and "n" are only sums.
    has_arms = any(arm in ARMS for quantity, arm in found if quantity in ("events", "mean"))
    if not complete and not has_arms and ("events", "") in found and ("n", "") in found:
        return [{"events": ("events", ""), "total": ("n", "")}]
    return complete


def _descriptions(header: list[str], taken: set[int]) -> dict[str, int]:
    names = {" ".join(words(name)): index for index, name in enumerate(header) if index not in taken}
    found: dict[str, int] = {}
    for name, meaning in _DESCRIPTIONS.items():
        if name in names:
            found.setdefault(meaning, names[name])
    return found


def _listed(indexes: list[int], header: list[str]) -> str:
    return ", ".join(f'"{header[index]}"' for index in indexes[:12])


def _lacking(header: list[str], name: str) -> str:
    sets = "; or ".join(", ".join(names) for names in SETS)
    return (
        f"{name} is not a study table: its columns are {_listed(list(range(len(header))), header)}. "
        f"It needs {sets}."
    )
