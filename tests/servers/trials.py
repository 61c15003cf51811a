"""Fictional trials whose abstracts the stand-in model can read."""

import random

from deepcritical.models import Paper, digest

SYLLABLES = ("bar", "den", "fol", "gim", "hul", "kor", "lem", "nis", "pav", "ros", "tug", "vex")
METHODS = (
    "Allocation was concealed in numbered envelopes, and neither patients nor assessors knew it.",
    "Eligible adults had been diagnosed within the past year and took no other long-term medicine.",
    "Nurses visited each month, counted the tablets that were left and recorded any side effect.",
    "An independent committee reviewed every suspected event against criteria fixed in advance.",
    "The analysis followed the intention to treat, and few participants were lost to follow-up.",
    "Recruitment took place in community clinics, by letter and by referral from family doctors.",
    "The dose was raised over the first month and then held steady until the last visit.",
    "Age, sex, smoking and the severity of illness were similar in the two groups at entry.",
)


def trials(drug, outcome, count, *, harmful=False):
    """Trials in which the drug about halves the outcome, or doubles it. Each is plainly a different study."""
    return [_trial(drug, outcome, number, harmful) for number in range(count)]


def _trial(drug, outcome, number, harmful):
    draw = random.Random(f"{drug} {number}")
    name, town, author = ("".join(draw.choices(SYLLABLES, k=4)).capitalize() for _ in range(3))
    sizes = [draw.randint(300, 600) for _ in range(2)]
    risks = (0.3, 0.15) if harmful else (0.15, 0.3)
    events = [round(size * risk * draw.uniform(0.9, 1.1)) for size, risk in zip(sizes, risks, strict=True)]
    return Paper(
        id=f"{drug}-{number}",
        doi=f"10.5555/{digest(drug, str(number))}",
        title=f"{drug.capitalize()} and {outcome} in {town}: the fictional {name} trial",
        authors=[f"{author}, A"],
        year=2000 + number % 25,
        journal="Journal of Fictional Trials",
        abstract=(
            f"We randomised {sum(sizes)} adults in {town} to {drug} or placebo. "
            f"{' '.join(draw.sample(METHODS, 5))} "
            f"In the trial, {outcome} occurred in {events[0]} of {sizes[0]} given {drug} "
            f"and {events[1]} of {sizes[1]} given placebo."
        ),
    )
