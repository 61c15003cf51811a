"""Whole runs on MedEvidence (Polzak et al. 2025): does the verdict match the Cochrane review's conclusion?

Each question becomes "X is higher with A than with B", with the review's abstracts as the library.
Supported is higher, refuted as opposite is lower, and the rest is neither.
"""

import json
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

import deepcritical as dc
from benchmarks import labelled
from deepcritical.settings import Settings

_QUESTION = re.compile(
    r"(?:Is|Are|Was|Does) (.+?),? higher,? lower,? or the same,? (.*?)comparing (.+?)[?.\s]*"
)


def statement(question: str) -> str:
    """A question in another form is asked as it stands."""
    if not (match := _QUESTION.fullmatch(question.strip())):
        return question
    outcome, _, arms = match.groups()
    for word in (" to ", " with ", " versus ", " and "):
        exposure, found, comparator = arms.partition(word)
        if found:
            return f"{outcome} is higher with {exposure} than with {comparator}"
    return f"{outcome} is higher with {arms}"


def answer(question: dict, settings: Settings) -> str:
    with TemporaryDirectory() as folder:
        library = Path(folder) / "sources.jsonl"
        papers = [
            {"id": key, "title": source["title"], "abstract": source["content"]}
            for key, source in question["sources"].items()
        ]
        library.write_text("\n".join(map(json.dumps, papers)), encoding="utf-8")
        claim = statement(question["question"])
        options = settings.replace(library=[library], max_hypotheses=1, formats=["json"], home=Path(folder))
        dc.research(claim, hypotheses=[claim], out=Path(folder) / "run", settings=options)
        report = json.loads((Path(folder) / "run" / "report.json").read_text(encoding="utf-8"))
    if report["status"] != "complete":
        tqdm.write(f"Question {question['question_id']} ended with a partial report.")
    verdict = report["verdicts"][0]
    return "higher" if verdict["verdict"] == "supported" else "lower" if verdict["opposite"] else "neither"


def main() -> None:
    arguments = labelled.parser(__doc__, splits=["odd", "even"]).parse_args()
    settings = labelled.settings_from(arguments)
    questions = [
        question
        for question in labelled.records(arguments.data / "medevidence" / "questions.jsonl")
        if int(question["original_review"]) % 2 == (arguments.split == "odd")
    ]
    truth = [each["answer"] if each["answer"] in ("higher", "lower") else "neither" for each in questions]
    answers = [answer(question, settings) for question in tqdm(questions, leave=False, disable=None)]
    pairs = Counter(zip(truth, answers, strict=True))
    right = sum(count for (label, given), count in pairs.items() if label == given)
    opposite = pairs["higher", "lower"] + pairs["lower", "higher"]
    print(f"MedEvidence, {arguments.split} reviews, {len(questions)} questions")
    print(f"  right                {right / len(questions):.3f}  (target 0.72)")
    print(f"  opposite direction   {opposite / len(questions):.3f}  (target at most 0.03)")
    print(f"  always 'neither'     {truth.count('neither') / len(questions):.3f}")
    for (label, given), count in sorted(pairs.items()):
        print(f"    {label:8} answered {given:8} {count:3}")


if __name__ == "__main__":
    main()
