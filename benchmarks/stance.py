"""Stance on SciFact through `dc.check`, and how often a paper that is only near the topic gets a stance."""

from collections import Counter

from tqdm import tqdm

import deepcritical as dc
from benchmarks import labelled


def main() -> None:
    arguments = labelled.parser(__doc__, splits=["dev", "train"]).parse_args()
    settings = labelled.settings_from(arguments)

    def check(examples: list[labelled.Example]) -> list[dc.models.Finding]:
        shown = tqdm(examples, leave=False, disable=None)
        return [dc.check(each.hypothesis.statement, each.paper.text, settings=settings) for each in shown]

    examples = labelled.scifact(arguments.data, arguments.split)
    findings = check(examples)
    truth, answers = [each.label for each in examples], [each.stance for each in findings]
    quoted = [
        e.is_evidence(f.quote) for e, f in zip(examples, findings, strict=True) if e.evidence and f.quote
    ]
    print(f"SciFact {arguments.split}, {len(examples)} pairs")
    print(f"  stance macro-F1        {labelled.macro_f1(truth, answers):.3f}  (target 0.76)")
    print(f"  quote is a rationale   {sum(quoted) / len(quoted):.3f}  of {len(quoted)}")
    for (label, answer), count in sorted(Counter(zip(truth, answers, strict=True)).items()):
        print(f"    {label:12} read as {answer:12} {count:4}")

    near = check(labelled.scifact_near_misses(arguments.data, arguments.split))
    taken = Counter(finding.directness for finding in near if finding.stance != "neutral")
    print(f"Near misses, {len(near)} pairs")
    for directness in ("direct", "partial"):
        print(f"  taken as {directness:8} evidence {taken[directness] / len(near):.3f}")


if __name__ == "__main__":
    main()
