import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from deepcritical.models import AgentRunResponse, ChatMessage, Role, TextContent
from deepcritical.run.journal import FileJournal


def exchange(text="réponse\u2028\n", tokens=10, dollars=0.5):
    message = ChatMessage(role=Role.ASSISTANT, contents=[TextContent(text=text)])
    return AgentRunResponse(messages=[message], metadata={"tokens": tokens, "dollars": dollars})


def test_a_reopened_journal_knows_its_calls_and_their_cost(tmp_path):
    journal = FileJournal(tmp_path / "run" / "journal.jsonl")
    journal.record("a", exchange())
    journal.record("b", exchange(tokens=5))
    reopened = FileJournal(tmp_path / "run" / "journal.jsonl")
    assert reopened.recall("a") == exchange()
    assert reopened.recall("c") is None
    assert reopened.spent == journal.spent == (15, 1.0)
    reopened.record("c", exchange(dollars=None))
    assert reopened.spent == (25, None)


def test_a_file_torn_at_any_byte_loses_only_its_last_call(tmp_path):
    path = tmp_path / "journal.jsonl"
    journal = FileJournal(path)
    journal.record("a", exchange())
    first = path.stat().st_size
    journal.record("b", exchange())
    whole = path.read_bytes()
    for size in range(first, len(whole) - 1, 17):
        path.write_bytes(whole[:size])
        FileJournal(path).record("c", exchange())
        reopened = FileJournal(path)
        assert [key for key in "abc" if reopened.recall(key)] == ["a", "c"]


def test_a_full_disk_loses_nothing_once_there_is_room(tmp_path, monkeypatch):
    def full(*args, **kwargs):
        raise OSError(errno.ENOSPC, "No space left on device")

    journal = FileJournal(tmp_path / "journal.jsonl", tmp_path / "shared")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", full)
        journal.record("a", exchange(), share=True)
    assert "No space" in journal.problem
    assert journal.recall("a") == exchange()
    journal.record("b", exchange())
    assert not journal.problem
    assert FileJournal(tmp_path / "journal.jsonl").spent.tokens == 20


def test_shared_calls_are_free_to_later_runs_and_copied_into_them(tmp_path):
    first = FileJournal(tmp_path / "1.jsonl", tmp_path / "shared")
    first.record("reading", exchange(), share=True)
    first.record("plan", exchange())
    second = FileJournal(tmp_path / "2.jsonl", tmp_path / "shared")
    assert second.recall("plan") is None
    assert second.recall("reading").messages == exchange().messages
    moved = FileJournal(tmp_path / "2.jsonl")
    assert moved.recall("reading").messages == exchange().messages
    assert moved.spent == second.spent == (0, 0.0)


def test_a_damaged_shared_file_is_a_miss(tmp_path):
    FileJournal(tmp_path / "1.jsonl", tmp_path / "shared").record("a", exchange(), share=True)
    next((tmp_path / "shared").iterdir()).write_bytes(b"[1]\n\xff\x00")
    assert FileJournal(tmp_path / "2.jsonl", tmp_path / "shared").recall("a") is None


def test_threads_do_not_mix_their_lines(tmp_path):
    journal = FileJournal(tmp_path / "journal.jsonl")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: journal.record(str(n), exchange("x" * 20_000)), range(40)))
    assert FileJournal(tmp_path / "journal.jsonl").spent.tokens == 400
