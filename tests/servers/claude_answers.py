"""The stand-in's default answers: plain rules over the prompt, enough for a whole run to complete."""

import re
from dataclasses import dataclass, field

from deepcritical.nlp.splitting import sentences
from deepcritical.nlp.words import stems

LOWERS = r"reduces?|prevents?|lowers?|decreases?"
EFFECT = re.compile(rf"(.+?) (does not )?({LOWERS}|increases?|raises?|causes?|improves?) (.+)", re.I)
COUNTS = re.compile(r"(\d+)(?: of |/)(\d+)")
RATIO = re.compile(
    r"(?:(risk|odds|hazard) ratio|\b([ROH])R)\W+([\d.]+)\W+95% CI\W+([\d.]+)\D+(\d+\.\d+)", re.I
)


@dataclass
class Say:
    """A reply in full. `tools` holds (name, input) pairs."""

    text: str = ""
    tools: list = field(default_factory=list)
    stop_reason: str | None = None


def parse(call):
    question = call.data("question")
    parts = [part.strip() + "?" for part in question.split("?") if part.strip()]
    claim = _claim(question) if len(parts) == 1 else ""
    return {
        "improved_query": question,
        "key_entities": _entities(question, claim),
        "genes": [],
        "claim": claim,
        "explore": not claim,
        "research_questions": parts if len(parts) > 1 else [],
    }


def _entities(question, claim):
    if claim:
        return list(EFFECT.fullmatch(claim).group(1, 4))
    return [word for word in re.findall(r"[\w-]{4,}", question) if stems(word) and word != "Research"]


def _claim(question):
    text = question.strip(" ?.")
    if not (effect := EFFECT.fullmatch(re.sub(r"(?i)^(does|do|can) ", "", text))):
        return ""
    exposure, negation, verb, outcome = effect.groups()
    verb = f"{negation}{verb}" if negation else f"{verb.removesuffix('s')}s"
    return f"{exposure[0].upper()}{exposure[1:]} {verb} {outcome}"


def plan(call):
    if call.data("run")["stalls"]:
        return {"note": "The plan has stalled.", "steps": ["Search with broader terms.", "Read what is new."]}
    return {"note": "Trials would settle this.", "steps": ["Frame hypotheses.", "Search.", "Read and pool."]}


def steer(call):
    picks = [{"number": t["number"], "instruction": t["task"]} for t in call.data("run")["outstanding"]]
    note = f"Tasks outstanding: {len(picks)}."
    return {"note": note, "gaps": [], "complete": not picks, "picks": picks, "additions": []}


def frame(call):
    return framing(call.data("statement"))


def framing(statement):
    effect = EFFECT.fullmatch(statement.rstrip("."))
    exposure, negation, verb, outcome = effect.groups() if effect else (statement, None, "", "")
    return {
        "rationale": "The question asks it.",
        "protocol": {
            "population": "",
            "exposure": exposure,
            "comparator": "",
            "outcome": outcome,
            "time_point": "",
            "direction": "decrease" if re.match(LOWERS, verb) else "increase" if verb else "any",
            "negated": bool(negation),
            "claim": "causal",
            "species": "any",
            "measure": None,
            "named_size": None,
        },
        "data_requirements": ["Controlled trials"],
        "expected_outcomes": ["The arms differ."],
        "testability": 0.9,
    }


def propose(call):
    """A hypothesis from each sub-question, then from each background title that states an effect."""
    brief = call.data("brief")
    ideas = [(_claim(question), []) for question in brief["sub_questions"] or [brief["question"]]]
    ideas += [(_claim(paper["title"]), [paper["id"]]) for paper in call.every("background")]
    new = {text: ids for text, ids in ideas if text and text not in brief["existing_hypotheses"]}
    if not new and not brief["existing_hypotheses"]:
        new = {brief["question"].strip("?."): []}
    return proposing(*new, sources=new)


def proposing(*statements, sources=None):
    hypotheses = [
        {
            "statement": text,
            "suggested_by": (sources or {}).get(text, []),
            "relevance": 0.8,
            "test": framing(text),
        }
        for text in statements
    ]
    return {"note": f"Proposing {len(hypotheses)} hypotheses.", "hypotheses": hypotheses}


def search(call):
    """Exposure and outcome at first, and the exposure alone once that has been tried."""
    if call.turn > 1:
        return "The sources have answered."
    hypothesis, brief = call.data("hypothesis"), call.data("brief")
    terms = [hypothesis[part] for part in ("exposure", "outcome") if hypothesis.get(part)]
    terms = terms[: 1 if brief["earlier_queries"] else 2] or [hypothesis["statement"]]
    return searching(call, *terms)


def searching(call, *terms):
    query = {"text": " ".join(terms), "concepts": [[term] for term in terms]}
    calls = [
        (tool["name"], {"query": query}) for tool in call.body["tools"] if tool["name"].startswith("search_")
    ]
    return Say("Searching every source.", calls)


def read(call):
    """The first sentence with two counts or a ratio, taking the first arm as the exposed one."""
    hypothesis, text = call.data("hypothesis"), call.data("paper")
    if not _mentions(text, hypothesis.get("exposure")) or not _mentions(text, hypothesis.get("outcome")):
        return {"finding": None}
    for quote in (text[start:end] for start, end in sentences(text)):
        if len(counts := COUNTS.findall(quote)) == 2:
            names = ("events_treatment", "total_treatment", "events_control", "total_control")
            a, n, c, m = values = [int(number) for pair in counts for number in pair]
            return _finding(hypothesis, quote, a * m < c * n, dict(zip(names, values, strict=True)))
        if ratio := RATIO.search(quote):
            values = dict(
                zip(("estimate", "ci_lower", "ci_upper"), map(float, ratio.groups()[2:]), strict=True)
            )
            measure = f"{(ratio[1] or ratio[2])[0].upper()}R"
            return _finding(hypothesis, quote, values["estimate"] < 1, values, measure)
    return {"finding": None}


def _finding(hypothesis, quote, lower, values, measure=None):
    direction = "decrease" if lower else "increase"
    agrees = (hypothesis.get("direction", direction) == direction) != hypothesis.get("negated", False)
    return finding(
        quote,
        values,
        intervention=hypothesis.get("exposure", ""),
        outcome=hypothesis.get("outcome", ""),
        direction=direction,
        stance="supports" if agrees else "contradicts",
        measure=measure,
    )


def finding(quote, values=None, **changes):
    numbers = [{"name": name, "value": value} for name, value in (values or {}).items()]
    fields = {
        "quote": quote,
        "design": "randomised",
        "species": "human",
        "population": "adults",
        "intervention": "",
        "comparator": "placebo",
        "outcome": "",
        "time_point": "",
        "sample_size": None,
        "directness": "direct",
        "direction": "decrease",
        "stance": "supports",
        "numbers": [{"quote": "", "values": numbers}],
        "measure": None,
        "inverted": False,
        "estimate_reversed": False,
        "left_out": "",
        "confidence": 0.9,
    }
    return {"finding": fields | changes}


def _mentions(text, phrase):
    wanted = set(stems(phrase or ""))
    return 2 * len(wanted & set(stems(text))) >= len(wanted)


def match(call):
    hypothesis = call.data("hypothesis")

    def judged(row):
        same = _mentions(row.get("intervention", ""), hypothesis.get("exposure")) and _mentions(
            " ".join(map(str, row.values())), hypothesis.get("outcome")
        )
        directness = "direct" if same else "unrelated"
        return {
            "number": row["number"],
            "reason": "",
            "directness": directness,
            "inverted": False,
            "swapped": False,
        }

    return {"matches": [judged(row) for row in call.data("comparisons")]}


def write_code(call):
    if "one more figure" in call.text:
        return "The standard figures show all that this table holds."
    file = call.data("table")["file"]
    code = f"import pandas as pd\nprint(pd.read_csv({file!r}).describe())"
    return f"A summary of each column.\n```python\n{code}\n```"


def write_section(call):
    return call.data("section")["plain_version"] or "There is nothing to add."
