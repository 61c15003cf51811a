"""How often the verdict rule errs, in simulated meta-analyses of unbiased trials."""

import argparse
import math
from collections import Counter
from itertools import product

import numpy as np

from deepcritical.models import Protocol, StudyRow
from deepcritical.stats import decide

DELTA = 0.90
RATIOS = {"no effect": 1.0, "δ": DELTA, "0.70": 0.70}
STUDIES = (2, 3, 5, 10)
TAUS = (0.0, 0.1, 0.2)
CONTROL_RISK = 0.2


def trials(random: np.random.Generator, k: int, ratio: float, tau: float) -> list[StudyRow]:
    """Arms hold 50 to 2,000 people, evenly on the log scale."""
    sizes = np.exp(random.uniform(math.log(50), math.log(2000), k)).astype(int)
    risks = CONTROL_RISK * ratio * np.exp(random.normal(0, tau, k))
    return [
        StudyRow(
            study=f"Trial {number}",
            design="randomised",
            events_treatment=random.binomial(size, risk),
            total_treatment=size,
            events_control=random.binomial(size, CONTROL_RISK),
            total_control=size,
        )
        for number, (size, risk) in enumerate(zip(sizes, risks, strict=True))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400, help="for each combination")
    runs = parser.parse_args().runs
    random, protocol = np.random.default_rng(2026), Protocol(direction="decrease")
    print("| studies | τ | no effect, yet supported | effect of δ, yet refuted | ratio of 0.70 detected |")
    print("|---|---|---|---|---|")
    for k, tau in product(STUDIES, TAUS):
        verdicts = {
            name: Counter(decide(trials(random, k, ratio, tau), protocol).verdict for _ in range(runs))
            for name, ratio in RATIOS.items()
        }
        counts = verdicts["no effect"]["supported"], verdicts["δ"]["refuted"], verdicts["0.70"]["supported"]
        print(f"| {k} | {tau} | " + " | ".join(f"{count / runs:.1%}" for count in counts) + " |", flush=True)


if __name__ == "__main__":
    main()
