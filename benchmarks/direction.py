"""Direction on Evidence Inference, through `dc.check("the outcome is higher with A than with B", text)`."""

from collections import Counter

from tqdm import tqdm

import deepcritical as dc
from benchmarks import labelled


def main() -> None:
    arguments = labelled.parser(__doc__, splits=["validation", "train"]).parse_args()
    settings = labelled.settings_from(arguments)
    examples = labelled.evidence_inference(arguments.data, arguments.split)
    directions = [
        dc.check(each.hypothesis.statement, each.paper.text, settings=settings).direction
        for each in tqdm(examples, leave=False, disable=None)
    ]
    # The set has no label for "nothing found", so that answer counts as no difference.
    answers = ["no_difference" if direction == "unclear" else direction for direction in directions]
    truth = [each.label for each in examples]
    print(f"Evidence Inference {arguments.split}, {len(examples)} prompts")
    print(f"  direction macro-F1   {labelled.macro_f1(truth, answers):.3f}  (target 0.78)")
    print(f"  with 'nothing found' always wrong   {labelled.macro_f1(truth, directions):.3f}")
    for (label, answer), count in sorted(Counter(zip(truth, directions, strict=True)).items()):
        print(f"    {label:14} read as {answer:14} {count:4}")


if __name__ == "__main__":
    main()
