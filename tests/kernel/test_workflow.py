import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical.errors import ReasonerError, ToolCallError
from deepcritical.kernel import MarkdownCodeExtractor, solve
from deepcritical.models import CodeResult, TextContent

GOOD = CodeResult(exit_code=0, output="3\n")
BAD = CodeResult(exit_code=1, output="NameError: x\n", failure="error")


def script(*steps):
    async def step(*arguments):
        step.calls.append(arguments)
        answer = steps[min(len(step.calls), len(steps)) - 1]
        if isinstance(answer, Exception):
            raise answer
        return answer

    step.calls = []
    return step


def fenced(code, language="python"):
    return f"```{language}\n{code}\n```\n"


def blocks(message):
    return [(block.language, block.code) for block in MarkdownCodeExtractor().extract_code_blocks(message)]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (None, []),
        ("Use `x` here.", []),
        (fenced("x", "Py") + fenced("{}", "json") + fenced("ls", "sh"), [("python", "x"), ("bash", "ls")]),
        (fenced("x", ""), [("python", "x")]),
        (fenced("x") + "It prints:\n" + fenced("3", ""), [("python", "x")]),
        ("1. Run:\r\n   ```python\r\n   if x:\r\n       y\r\n   ```\r\n", [("python", "if x:\n    y")]),
        ([TextContent(text="````python\ns = '''\n```\n'''\n````")], [("python", "s = '''\n```\n'''")]),
    ],
)
def test_fenced_code_is_found(message, expected):
    assert blocks(message) == expected


@given(st.text("ab #*<>\n'\"\\-=", min_size=1).map(lambda text: f"x{text}x"))
def test_code_comes_back_unchanged(code):
    assert blocks("Here:\n" + fenced(code)) == [("python", code)]


async def test_a_failure_goes_back_to_the_writer():
    write = script(fenced("x"), fenced("pip install a", "bash") + fenced("3"))
    state, result = await solve("Add", write, script(BAD, GOOD))
    assert (result, state.status, state.final_response.success) == (GOOD, "complete", True)
    assert (write.calls[1][0].code, write.calls[1][1]) == ("x", BAD)
    assert (state.generated_code, state.improved_code, state.execution_error) == ("x", "3", None)
    assert state.improvement_history == [{"code": "x", "language": "python", "error": "NameError: x"}]


async def test_three_repairs_are_the_most():
    execute = script(BAD)
    state, _ = await solve("Add", script(fenced("ls", "bash")), execute)
    assert (len(execute.calls), state.improvement_attempts, state.status) == (4, 3, "failed")
    assert state.detected_code_type == "bash"


async def test_a_reply_without_code_in_the_language_is_not_run():
    write, execute = script(fenced("x"), fenced("ls", "bash")), script(GOOD)
    await solve("List", write, execute, language="bash")
    assert "no fenced block of bash" in write.calls[1][1].output
    assert len(execute.calls) == 1


async def test_what_is_not_allowed_is_not_repaired():
    write = script(fenced("x"))
    await solve("Add", write, script(CodeResult(exit_code=126, output="No.", failure="not allowed")))
    assert len(write.calls) == 1


async def test_an_outage_is_retried_without_a_rewrite():
    state, result = await solve("Add", script(fenced("3")), script(ToolCallError("Down."), GOOD))
    assert (result, state.improvement_attempts) == (GOOD, 0)


async def test_a_writer_that_fails_ends_the_loop():
    state, result = await solve("Add", script(ReasonerError("Refused.")), script(GOOD))
    assert (result, state.errors, state.status) == (None, ["Refused."], "failed")
