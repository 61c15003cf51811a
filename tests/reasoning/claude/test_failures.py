import asyncio
import socket

import pytest

from deepcritical.errors import BudgetExceeded, ModelError, ReasonerError
from deepcritical.models import Paper
from deepcritical.reasoning.claude import caller, check_key
from deepcritical.settings import Settings
from tests.reasoning.claude.samples import HYPOTHESIS, PAPER, QUESTION, RESULT, SECTION
from tests.servers.claude import KEY, Error, Fault, Say

FAULTS = {
    "rate-limit": "limited the rate",
    "overloaded": "overloaded",
    "stream-error": "overloaded",
    "drop": "dropped",
    "garble": "garbled",
    "early-end": "broke off",
}
UNUSABLE = [
    Say('{"finding": {"quo', stop_reason="max_tokens"),
    Say("{}", stop_reason="schema_enforcement_failed"),
    "Not JSON",
    {"finding": {"quote": 3}},
    "",
]


@pytest.mark.parametrize("kind", FAULTS)
async def test_a_passing_fault_is_retried_and_a_lasting_one_is_bounded(rig, server, kind):
    engine = rig(model_retries=2)
    server.queue("read", Fault(kind), Fault(kind))
    assert (await engine.reasoner.read(HYPOTHESIS, PAPER)).quote == RESULT
    server.answers["parse"] = Fault(kind)
    with pytest.raises(ReasonerError, match=FAULTS[kind]):
        await engine.reasoner.parse(QUESTION)
    assert len(server.calls) == 6
    billed = sum(sum(call.usage.values()) for call in server.calls)
    assert billed <= engine.budget.status(0).tokens_used == engine.journal.spent.tokens <= billed + 10


async def test_a_stalled_stream_times_out(rig, server):
    server.answers["parse"] = Fault("stall")
    with pytest.raises(ReasonerError, match=r"timed out"):
        await rig(http_timeout=0.1, model_retries=0).reasoner.parse(QUESTION)


async def test_the_wait_that_the_service_asks_for_is_kept_up_to_a_limit(rig, server, monkeypatch):
    monkeypatch.setattr(caller, "LONGEST_WAIT", 0.2)
    server.queue(
        "parse", *(Error(429, "rate_limit_error", "Slow", {"retry-after": s}) for s in ("0.1", "900"))
    )
    engine = rig()
    await engine.reasoner.parse(QUESTION)
    assert [event.message[-6:] for event in engine.events] == ["0.1 s.", "0.2 s."]


@pytest.mark.parametrize("answer", UNUSABLE)
async def test_an_unusable_reply_is_sent_back_once_and_never_bought_again(rig, server, answer):
    server.queue("read", answer, answer)
    for _ in ("run", "resume"):
        with pytest.raises(ReasonerError, match="twice"):
            await rig().reasoner.read(HYPOTHESIS, PAPER)
    assert len(server.calls) == 2
    server.queue("read", answer)
    assert (await rig("later run").reasoner.read(HYPOTHESIS, PAPER)).quote == RESULT


async def test_a_truncated_reply_gets_more_room(rig, server):
    server.answers["write_section"] = "word " * 3_000
    assert len(await rig().reasoner.write_section(SECTION)) == 14_999
    assert [call.body["max_tokens"] for call in server.calls] == [3_000, 9_000]


async def test_a_refusal_costs_that_paper_and_is_not_pressed(rig, server):
    server.queue("read", Say(stop_reason="refusal"))
    for _ in ("run", "resume"):
        with pytest.raises(ReasonerError, match=r"declined.*bio.*role_models"):
            await rig().reasoner.read(HYPOTHESIS, PAPER)
    assert len(server.calls) == 1


async def test_a_paper_that_overflows_is_cut_shorter_once(rig, server):
    filler = "\n\n".join(f"Paragraph {'x' * 900}." for _ in range(50))
    paper = Paper(id="long", title="Zorbamide", body=f"# Introduction\n\n{filler}\n\n# Results\n\n{RESULT}")
    server.context = 5_000
    assert (await rig().reasoner.read(HYPOTHESIS, paper)).quote == RESULT
    server.context = 100
    with pytest.raises(ReasonerError, match="context window"):
        await rig().reasoner.parse(QUESTION * 30)


async def test_a_reply_that_overflows_is_bounded(rig, server):
    server.answers["read"] = Say("{", stop_reason="model_context_window_exceeded")
    with pytest.raises(ReasonerError, match="context window"):
        await rig().reasoner.read(HYPOTHESIS, PAPER)
    assert len(server.calls) == 2


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"anthropic_api_key": None}, "Set ANTHROPIC_API_KEY"),
        ({"anthropic_api_key": "sk-wrong"}, "Set ANTHROPIC_API_KEY"),
        ({"anthropic_api_key": "sk-wrong…"}, "Copy the key again"),
        ({"model": "claude-sonnet-4-0"}, "retired.*claude-sonnet-5-6"),
        ({"anthropic_base_url": "no scheme"}, "ANTHROPIC_BASE_URL"),
    ],
)
async def test_what_cannot_work_fails_at_once_with_the_fix(rig, server, options, fix):
    with pytest.raises(ModelError, match=fix) as caught:
        await rig(**options).reasoner.parse(QUESTION)
    assert "sk-wrong" not in str(caught.value)
    with pytest.raises(ModelError, match=fix):
        await check_key(Settings(**server.settings | options))


@pytest.mark.parametrize(
    ("error", "fix"),
    [
        (Error(400, "invalid_request_error", "Your credit balance is too low."), "Add credit"),
        (Error(402, "billing_error", f"Unpaid: {KEY}"), "Add credit"),
        (Error(403, "permission_error", f"{KEY} may not."), "another key"),
    ],
)
async def test_an_account_that_cannot_call_is_not_retried(rig, server, error, fix):
    server.answers["parse"] = error
    with pytest.raises(ModelError, match=fix) as caught:
        await rig().reasoner.parse(QUESTION)
    assert KEY not in str(caught.value)
    assert len(server.calls) == 1


async def test_a_service_that_has_never_answered_ends_the_run(rig):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Ours, and not listening.
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ModelError, match="could not be reached"):
            await rig(anthropic_base_url=url, model_retries=1, http_timeout=1).reasoner.parse(QUESTION)


async def test_a_cancelled_call_is_still_counted(rig, server):
    server.queue("parse", Fault("stall"))
    engine = rig(max_tokens=5_000)
    task = asyncio.create_task(engine.reasoner.parse(QUESTION))
    while not (server.calls and server.calls[0].usage):
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.3)
    task.cancel()
    await asyncio.wait([task])
    assert engine.journal.spent.tokens >= server.calls[0].input_tokens
    assert (await engine.reasoner.parse(QUESTION)).claim


async def test_concurrent_readings_stop_short_of_the_budget_and_leave_the_report_its_share(rig, server):
    engine = rig(max_tokens=40_000)
    papers = [PAPER.model_copy(update={"title": f"Trial {number}"}) for number in range(30)]
    results = await asyncio.gather(
        *(engine.reasoner.read(HYPOTHESIS, p) for p in papers), return_exceptions=True
    )
    assert 0 < sum(isinstance(result, BudgetExceeded) for result in results) < 25
    assert await engine.reasoner.write_section(SECTION)
    assert (
        sum(sum(call.usage.values()) for call in server.calls) == engine.budget.status(0).tokens_used < 40_000
    )


async def test_doctor_asks_each_model_and_warns_of_retirement(server):
    server.retiring["claude-haiku-5-5"] = "2031-01-02T00:00:00Z"
    assert await check_key(Settings(**server.settings)) == (
        "claude-sonnet-5-6 answers. claude-haiku-5-5 answers, but retires on 2031-01-02."
    )
