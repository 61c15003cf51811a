import pandas as pd
import pytest

from deepcritical.errors import InputError
from deepcritical.library import describe_columns
from deepcritical.models import CodeBrief
from deepcritical.reasoning.local.analysis import write_code

DATA = pd.DataFrame(
    {
        "patient_id": range(12),
        "arm": ["Fictomab", "None"] * 6,
        "Blood pressure (mmHg)": [120, 140, 118, 135, 125, 150, 119, 141, 130, 133, 122, 139],
        "age": [40, 61, 45, 52, 50, 70, 38, 66, 59, 49, 44, 58],
        "relapsed": ["no", "yes", "no", "yes", "yes", "no"] * 2,
    }
)


def run(question, data, monkeypatch):
    data.to_csv("data.csv", index=False)
    columns = describe_columns(data)
    message = write_code(
        CodeBrief(purpose="analysis", question=question, file="data.csv", rows=12, columns=columns)
    )
    assert message.count("```") == 2
    shown = []
    monkeypatch.setattr("IPython.display.display", shown.append)
    exec(message.removeprefix("```python").removesuffix("```"), {})
    return shown


@pytest.mark.parametrize(
    ("question", "title", "effect"),
    [
        ("Does fictomab lower blood pressure?", "Blood pressure (mmHg) by arm", "Hedges' g"),
        ("Does the drug lower blood pressure?", "Blood pressure (mmHg) by arm", "Hedges' g"),
        ("Is age correlated with blood pressure?", "Blood pressure (mmHg) against age", "Pearson's r"),
        ("Is relapse rarer with fictomab?", "relapsed by arm", "Risk ratio"),
    ],
)
def test_the_question_chooses_the_analysis(question, title, effect, monkeypatch):
    result, chart = run(question, DATA, monkeypatch)
    assert result.title == chart.title == title
    assert effect in result.effects


def test_an_ambiguous_question_names_the_candidates(monkeypatch):
    with pytest.raises(InputError, match=r'"age", "relapsed"'):
        run("Does fictomab work?", DATA, monkeypatch)


@pytest.mark.parametrize("name", ["a'b\"c", "it's", "```\n{{ x }}", "back\\"])
def test_a_column_name_stays_text(name, monkeypatch):
    result, _ = run("Any difference?", DATA[["arm", "age"]].rename(columns={"age": name}), monkeypatch)
    assert result.title == f"{name} by arm"
