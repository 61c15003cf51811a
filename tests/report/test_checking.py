import pytest

from deepcritical.models import Cell, CodeBlock, CodeResult
from deepcritical.report import checking, sections
from tests.report import runs


def check(text, state):
    for finding in (finding for inquiry in state.inquiries for finding in inquiry.findings):
        text = text.replace(f"@{finding.paper_id}", f"@{finding.id}")
    [discussion] = [each for each in sections.outline(state) if each.brief.title == "Discussion"]
    return checking.check(text, discussion, state)


@pytest.mark.parametrize(
    "sentence",
    [
        "The evidence supports H1 with moderate certainty.",
        "Zorbex reduced glimmer fever across five trials.",
        "In Abara et al. 12 of 200 treated people fell ill [@abara].",
        "More trials are not needed to see this.",
        "The verdict would be refuted if larger trials found no effect.",
        "These data do not establish cause.",
        "One trial found that “Glimmer fever struck 12 of 200 people given zorbex” [@abara].",
    ],
)
def test_a_sound_sentence_is_kept(sentence):
    assert check(sentence, runs.pooled()).faults == []


@pytest.mark.parametrize(
    ("sentence", "fault"),
    [
        ("Zorbex helped [@F00000000].", "not among the findings"),
        ("Zorbex helped [@abara; @nobody].", "not among the findings"),
        ("Zorbex helped [12].", "not among the findings"),
        ("Smithers et al. saw the same.", "not among the findings"),
        ("See doi 10.1234/invented for more.", "not among the findings"),
        ("Fever fell by 73.5% [@abara].", "number 73.5"),
        ("Seventeen hundred people took part.", "number Seventeen hundred"),
        ("One trial had 520 treated people [@abara].", "number 520 is not in the findings cited"),
        ("It says “zorbex is a miracle for everyone who takes it” [@abara].", "quotation"),
        ("The hypothesis is refuted.", "is supported"),
        ("The data do not support H1.", "is supported"),
        ("The evidence is inconclusive [@castell].", "is supported"),
        ("Zorbex does not prevent glimmer fever.", "is supported"),
        ("Zorbex has no effect on glimmer fever.", "is supported"),
        ("Zorbex increases glimmer fever [@abara].", "is supported"),
        ("This is high-certainty evidence.", "certainty of H1 is moderate"),
    ],
)
def test_a_faulty_sentence_is_named_and_removed(sentence, fault):
    checked = check(f"The verdict is clear. {sentence} H1 stands.", runs.pooled())
    [found] = checked.faults
    assert fault in found
    assert checked.text == "The verdict is clear. H1 stands."


@pytest.mark.parametrize(
    ("sentence", "passes"),
    [
        ("H1 is supported, but H2 is inconclusive.", True),
        ("H2 is neither supported nor refuted.", True),
        ("H2 is supported.", False),
        ("Zorbex raises β-glimmerin.", False),
        ("Zorbex has no effect on β-glimmerin.", False),
        ("In one trial zorbex raised β-glimmerin [@lamb].", True),
        ("Overall, zorbex raised β-glimmerin [@lamb].", False),
        ("A case series found that zorbex increased glimmer fever [@holt].", True),
    ],
)
def test_one_study_may_differ_from_the_verdict_but_the_conclusion_may_not(sentence, passes):
    assert (not check(sentence, runs.qualitative()).faults) == passes


def test_a_number_from_a_cell_may_be_used_and_rounded():
    state = runs.pooled()
    assert check("The slope was 0.73.", state).faults
    result = CodeResult(exit_code=0, output="slope 0.7312")
    state.inquiries[0].cells = [Cell(title="", block=CodeBlock(code="", language="python"), result=result)]
    assert not check("The slope was 0.73.", state).faults


def test_uncited_background_is_marked_and_the_runs_own_results_are_not():
    text = "Marsh insects carry the parasite. H1 is supported.\n\nInsects bit many. [@abara] H1 stands."
    first, second = check(text, runs.pooled()).text.split("\n\n")
    assert first == "Marsh insects carry the parasite.[uncited] H1 is supported."
    assert second.endswith("]. H1 stands.")


@pytest.mark.parametrize("run", [runs.pooled, runs.qualitative, runs.partial])
def test_the_assembled_text_passes_its_own_checks(run):
    state = run()
    for section in sections.outline(state):
        assert checking.check(section.brief.assembled, section, state).faults == []
