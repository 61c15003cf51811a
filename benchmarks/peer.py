"""The first cited answer from a new library of SciFact's abstracts, against PaperQA2.

Each starts in a new process with nothing indexed, and asks an instant stand-in model on loopback that finds
evidence in every paper. PaperQA2 gets its vectors from DeepCritical's own MiniLM, served on loopback. Each is
charged for its processes and for what its servers add to this one.
"""

import csv
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import get_context
from pathlib import Path
from shutil import which
from statistics import fmean
from tempfile import TemporaryDirectory

import psutil

from benchmarks import labelled
from benchmarks.retrieval import ndcg
from deepcritical import nlp
from deepcritical.settings import Settings
from tests.servers import claude_answers
from tests.servers.claude import Call, ClaudeServer

# The peer's requests go through the last two. Another version might need another switch to stay offline.
PEER = ("paper-qa==2026.8.12", "fhlmi==1.10.0", "litellm==1.84.1")
ROUTES = ("keywords", "vectors")
DRUG = "acetylcysteine"
QUESTION = f"Does {DRUG} prevent deterioration of renal function?"


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    servers_cpu_seconds: float


class OpenAIHandler(BaseHTTPRequestHandler):
    """Embeddings and chat, in the shapes of OpenAI's API."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = embeddings(request["input"]) if "input" in request else chat(json.dumps(request["messages"]))
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        body = json.dumps(reply | {"model": request["model"], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def embeddings(texts: list[str]) -> dict:
    vectors = nlp.embedder(Settings()).embed(texts).tolist()
    return {"data": [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(vectors)]}


def chat(prompt: str) -> dict:
    if keys := re.search(r"Valid Keys: ([\w, -]+)", prompt):
        text = f"The papers say so ({keys[1]})."
    else:
        text = json.dumps({"summary": "The paper bears on the question.", "relevance_score": 8})
    return {
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}]
    }


def read(call: Call) -> dict:
    """A paper's last sentence, as the quote must pass the product's checks."""
    text = call.data("paper")
    start, end = nlp.sentences(text)[-1]
    return claude_answers.finding(text[start:end], intervention=DRUG, outcome="renal function")


@contextmanager
def openai_server() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), OpenAIHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def first_line(process: psutil.Popen) -> tuple[str, Cost]:
    """Wait for a process to answer, sampling it and its descendants."""
    here = psutil.Process()
    started, idle = time.perf_counter(), here.memory_info().rss
    # This thread only samples. The others serve.
    servers_started = time.process_time() - time.thread_time()
    cpu, peak = {}, 0
    with ThreadPoolExecutor(1) as pool:
        line, answered = pool.submit(process.stdout.readline), False
        while not answered:
            answered = bool(wait([line], timeout=0.1).done)
            resident = here.memory_info().rss - idle
            for member in here.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    cpu[member.pid] = sum(member.cpu_times()[:2])
                    resident += member.memory_info().rss
            peak = max(peak, resident)
    if not line.result():
        raise SystemExit(f"{process.args[0]} gave no answer.")
    servers = time.process_time() - time.thread_time() - servers_started
    return line.result(), Cost(
        time.perf_counter() - started, sum(cpu.values()) + servers, peak / 1e6, servers
    )


def write_library(records: list[dict], folder: Path) -> None:
    """As one file; and for the peer's index, as a file for each paper with a manifest of citations."""
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    (folder / "papers").mkdir()
    with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        manifest = csv.writer(file)
        manifest.writerow(
            ["file_location", "docname", "dockey", "citation", "fields_to_overwrite_from_metadata"]
        )
        for record in records:
            paper = folder / "papers" / f"{record['doc_id']}.txt"
            paper.write_text(" ".join([record["title"], *record["abstract"]]), encoding="utf-8")
            manifest.writerow([paper.name, paper.stem, paper.stem, record["title"], "[]"])


def deepcritical(folder: Path) -> tuple[Cost, list[str]]:
    """The cost of the whole report, and the papers that it cites."""
    command = [program("deepcritical"), "ask", QUESTION, "--library", "corpus.jsonl", "--sources", "none"]
    with ClaudeServer(read=read) as claude:
        options = claude.settings | {"home": folder / "home"}
        variables = os.environ | {f"DEEPCRITICAL_{name.upper()}": str(v) for name, v in options.items()}
        with psutil.Popen(
            [*command, "--json", "--quiet"],
            cwd=folder,
            env=variables,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            line, cost = first_line(process)
            report = json.loads(line + process.stdout.read())
    if report["status"] != "complete":
        raise SystemExit(f"DeepCritical's run is not complete. {report['stop_reason']}")
    return cost, [reference["id"] for reference in report["references"]]


def paperqa(
    python: str, route: str, folder: Path, queries: list[str]
) -> tuple[Cost, list[str], list[list[str]]]:
    """The cost of its answer, the papers that it cites, and its ranking for each query."""
    # Isolated, or this folder's numbers.py would hide the standard library's.
    command = [python, "-I", Path(__file__).with_name("peer_paperqa.py"), route, QUESTION]
    with openai_server() as url:
        variables = os.environ | {
            "OPENAI_BASE_URL": url,
            "OPENAI_API_BASE": url,
            "OPENAI_API_KEY": "loopback",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
            "PQA_HOME": str(folder),
        }
        with psutil.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            line, cost = first_line(process)
            rankings, _ = process.communicate(json.dumps(queries))
    return cost, json.loads(line), json.loads(rankings)


def afresh(measure: Callable[..., tuple], *arguments: object) -> tuple:
    """In a new process, so that no server starts with a model that another has loaded."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def program(name: str) -> str:
    if path := which(name, path=Path(sys.executable).parent) or which(name):
        return path
    raise SystemExit(f"This benchmark needs {name}. Install it with `pip install {name}`.")


def install_peer(folder: Path) -> str:
    """The Python of an environment that holds the peer, compiled ahead as pip would leave it."""
    python = str(folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    uv = [program("uv"), "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", python, *PEER], check=True)
    return python


def show(name: str, cost: Cost, cited: list[str], records: list[dict]) -> None:
    if not cited or set(cited) - {str(record["doc_id"]) for record in records}:
        raise SystemExit(f"{name}: the answer does not cite the library's papers: {cited}.")
    print(
        f"{name:21} {cost.seconds:6.1f} s  {cost.cpu_seconds:6.1f} s CPU "
        f"({cost.servers_cpu_seconds:.1f} in servers)  {cost.megabytes:.0f} MB  cites {len(cited)} papers",
        flush=True,
    )


def main() -> None:
    parser = labelled.parser(__doc__)
    parser.add_argument("--records", type=int, help="a smaller library, for a quick trial")
    parser.add_argument("--only", choices=ROUTES, help="one of the peer's two ways to search a library")
    arguments = parser.parse_args()
    records = labelled.records(arguments.data / "scifact" / "corpus.jsonl")
    if arguments.records:
        records = sorted(records, key=lambda record: DRUG not in record["title"].lower())[: arguments.records]
    claims = labelled.records(arguments.data / "scifact" / "claims_dev.jsonl")
    queries = [claim["claim"] for claim in claims]
    relevant = [set(map(str, claim["cited_doc_ids"])) for claim in claims]
    settings = Settings()
    nlp.fetch_models(settings)
    python = install_peer(settings.home / "benchmarks" / "paper-qa")

    print(f"{len(records):,} abstracts: {QUESTION}")
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        write_library(records, folder := Path(name))
        ours, cited = afresh(deepcritical, folder)
        show("DeepCritical", ours, cited, records)
        for route in [arguments.only] if arguments.only else ROUTES:
            theirs, cited, rankings = afresh(paperqa, python, route, folder, queries)
            show(f"PaperQA2, by {route}", theirs, cited, records)
            print(
                f"  {theirs.seconds / ours.seconds:.1f} times the time (target 5), "
                f"{theirs.cpu_seconds / ours.cpu_seconds:.1f} times the CPU, "
                f"{theirs.megabytes / ours.megabytes:.2f} times the memory (target over 1); "
                f"nDCG@10 {fmean(map(ndcg, rankings, relevant)):.4f} (ours is in benchmarks.retrieval)"
            )


if __name__ == "__main__":
    main()
