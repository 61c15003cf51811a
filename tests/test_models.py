import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import SecretStr, ValidationError

from deepcritical import models
from deepcritical.errors import InputError


def test_a_question_is_trimmed_to_one_line():
    assert models.ResearchState(question="  Does it\n work? ").question == "Does it work?"


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), (" ? ", "empty"), ("x" * 1001, "1,001 characters")]
)
def test_an_unusable_question_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        models.clean_question(text)


@given(st.text(), st.binary())
def test_records_round_trip_whatever_text_they_hold(text, content):
    records = [
        models.Paper(id="p", title=text, abstract=text),
        models.InputFile(name=text, content=content),
        models.AgentEvent(type="note", data={"message": text}),
        models.ChatMessage(
            role="user", contents=[models.TextContent(text=text), models.ImageContent(url="u")]
        ),
    ]
    for record in records:
        assert type(record).model_validate_json(record.model_dump_json()) == record
        assert type(record).from_yaml(record.to_yaml()) == record


def test_keys_are_never_serialised():
    given = models.AgentDependencies(api_keys={"anthropic": SecretStr("hunter2")})
    assert "hunter2" not in given.model_dump_json() + given.to_yaml() + repr(given)


def test_a_tool_needs_inputs_or_outputs():
    with pytest.raises(ValidationError, match="inputs or outputs"):
        models.ToolSpec(name="idle", description="Does nothing.")


def test_the_validator_names_each_faulty_field():
    result = models.DataValidator().validate({"success": "perhaps"}, models.AgentResult)
    assert not result.valid
    assert result.errors[0].startswith("success:")
    assert models.DataValidator().validate(models.AgentResult(success=True), models.AgentResult).valid


def test_type_guards_tell_results_from_other_data():
    assert models.is_agent_result({"success": True})
    assert not models.is_agent_result({"success": 1})
    assert not models.is_tool_response({"success": True})


def test_only_a_bug_keeps_its_trace():
    assert models.ErrorInfo.from_exception(InputError("Bad file.")).stack_trace is None
    bug = models.ErrorInfo.from_exception(ExceptionGroup("", [KeyError("x")]))
    assert (bug.error_type, bool(bug.stack_trace)) == ("KeyError", True)


def test_a_link_is_never_a_script():
    assert models.Paper(id="p", url="javascript:alert(1)").link == ""


def test_a_paper_without_authors_is_labelled_by_whole_words_of_its_title():
    paper = models.Paper(id="1", title="[Imaginary bees and their overwintering in the far north].")
    assert paper.label == "Imaginary bees and their overwintering…"
