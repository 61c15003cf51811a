"""A loopback server that answers as every outside service, over a list of fictional papers.

    with LiteratureServer(papers) as server:
        settings = Settings(**server.settings)

A paper with an `arxiv_id` is in arXiv, any other `preprint` in bioRxiv, and one whose `source` is
"clinicaltrials" in the registry. The rest are in PubMed, and are given a PMID if they have none.
"""

import json
import random
import re
import sys
import threading
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from deepcritical.models import Integrity, digest
from deepcritical.nlp import stems
from tests.servers import literature_replies as replies

SERVICES = (
    *("pubmed", "arxiv", "biorxiv", "europepmc", "clinicaltrials", "openalex", "crossref"),
    *("uniprot", "quickgo", "gtex"),
)
FAULTS = ("drop", "stall", "rate-limit", "garble")
TOKEN = re.compile(r'[()]|(?:"[^"]*"|\[[^\]]*\]|[^\s()"\[])+')


@dataclass
class Request:
    service: str
    path: str
    params: dict
    headers: dict
    url: str
    fault: str | None = None


class Loopback:
    """Serves whatever `respond(request, handler)` sends, with each service under a path of its own."""

    def __init__(self):
        self.requests = []
        self.closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        # The client remembers outages by URL, and a later server may be given this port again.
        root = f"{self.url}/{random.SystemRandom().getrandbits(32):x}"
        self.settings = {f"{name}_url": f"{root}/{name}" for name in SERVICES}

    def __enter__(self):
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()
        self._thread.join()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        _, _, service, path = unquote(url.path).split("/", 3)
        request = Request(service, path, dict(parse_qsl(url.query or form)), dict(self.headers), self.path)
        self.server.owner.requests.append(request)
        self.server.owner.respond(request, self)

    do_POST = do_GET

    def send(self, body, status=200, headers=None):
        body = encoded(body)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def encoded(body):
    return body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()


class LiteratureServer(Loopback):
    """Every attribute may be changed while it runs.

    `genes` are FusedDatasets. `citations` maps a paper's id to the ids that it cites. `broken` maps a service
    to the fault that it always has: one of FAULTS, or "error" for HTTP 500. Other requests meet one of
    `faults` at `fault_rate`, decided by the seed, the request and how often it was sent.
    """

    def __init__(
        self, papers=(), *, genes=(), citations=None, delay=0.0, fault_rate=0.0, faults=FAULTS, seed=0
    ):
        super().__init__()
        self.papers, self.genes, self.citations = [], list(genes), citations or {}
        self.delay, self.fault_rate, self.faults, self.seed = delay, fault_rate, faults, seed
        self.broken = {}
        self._sent, self._lock = Counter(), threading.Lock()
        self.add(*papers)

    def add(self, *papers):
        for paper in papers:
            paper = paper.model_copy(deep=True)
            number = 900_000_000 + int(digest(paper.id), 16) % 90_000_000
            if paper.preprint and not paper.arxiv_id:
                paper.doi = paper.doi or f"10.1101/2099.01.01.{number % 10**6:06}"
            elif not paper.arxiv_id and paper.source != "clinicaltrials":
                paper.pmid = paper.pmid or str(number)
                paper.pmcid = paper.pmcid or (f"PMC{number}" if paper.body else "")
            self.papers.append(paper)

    def retract(self, key, status="retracted"):
        """Flag the paper with this id, PMID or DOI as "retracted", "withdrawn" or of "concern"."""
        [paper] = [one for one in self.papers if key in (one.id, one.pmid, one.doi, f"pmid:{one.pmid}")]
        paper.integrity = Integrity(status=status)

    def respond(self, request, handler):
        request.fault = fault = self.broken.get(request.service) or self._fault(request)
        self.closing.wait(300 if fault == "stall" else self.delay)
        if fault == "rate-limit":
            handler.send("Rate exceeded.", 429, {"Retry-After": "0"})
        elif fault == "error":
            handler.send("<html>Down</html>", 500)
        elif fault not in ("drop", "stall"):
            body = getattr(self, f"_{request.service}")(request.path, request.params)
            if body is None:
                handler.send("Not found.", 404)
            else:
                body = encoded(body)
                handler.send(body[: len(body) // 2] + b"\xff<" if fault == "garble" else body)

    def _fault(self, request):
        key = f"{request.service}/{request.path} {sorted(request.params.items())}"
        with self._lock:
            self._sent[key] += 1
            dice = random.Random(f"{self.seed} {key} {self._sent[key]}")
        return dice.choice(self.faults) if dice.random() < self.fault_rate else None

    def _journals_and_preprints(self):
        return [paper for paper in self.papers if paper.pmid or (paper.doi and not paper.arxiv_id)]

    def _one(self, **fields):
        [(name, value)] = fields.items()
        return next((paper for paper in self.papers if getattr(paper, name) == value), None)

    def _linked(self, seeds, forwards):
        pairs = [(citing, cited) for citing, listed in self.citations.items() for cited in listed]
        ids = {pair[not forwards] for pair in pairs if pair[forwards] in {seed.id for seed in seeds}}
        return [paper for paper in self.papers if paper.id in ids]

    def _pubmed(self, path, params):
        indexed, ids = [paper for paper in self.papers if paper.pmid], params.get("id", "").split(",")
        if path == "esearch.fcgi":
            pmids = [paper.pmid for paper in matching(params["term"], indexed)]
            return {"esearchresult": {"count": str(len(pmids)), "idlist": pmids[: int(params["retmax"])]}}
        if params["db"] == "pmc":
            paper = self._one(pmcid=f"PMC{ids[0]}")
            return f"<pmc-articleset>{replies.article(paper) if paper else ''}</pmc-articleset>"
        asked = [paper for paper in indexed if paper.pmid in ids]
        if path == "elink.fcgi":
            linked = self._linked(asked, forwards=params["linkname"].endswith("citedin"))
            return {"linksets": [{"linksetdbs": [{"links": [one.pmid for one in linked if one.pmid]}]}]}
        return f"<PubmedArticleSet>{''.join(map(replies.pubmed, asked))}</PubmedArticleSet>"

    def _arxiv(self, path, params):
        papers = [paper for paper in self.papers if paper.arxiv_id]
        if "id_list" in params:
            papers = [paper for paper in papers if paper.arxiv_id in params["id_list"].split(",")]
        else:
            papers = matching(params["search_query"], papers)
        return replies.arxiv(papers[int(params.get("start", 0)) :][: int(params["max_results"])], len(papers))

    def _europepmc(self, path, params):
        if not path.startswith("search"):
            paper = self._one(pmcid=path.split("/")[0])
            return replies.article(paper) if paper else None
        papers = matching(params["query"], self._journals_and_preprints())
        results = [replies.europepmc(paper) for paper in papers[: int(params["pageSize"])]]
        return {"hitCount": len(papers), "resultList": {"result": results}}

    def _biorxiv(self, path, params):
        paper = self._one(doi=path.split("/", 2)[2].removesuffix("/na/json"))
        rows = [replies.biorxiv(paper)] if paper and path.startswith("details") else []
        return {"messages": [{"status": "ok" if rows else "no posts found"}], "collection": rows}

    def _clinicaltrials(self, path, params):
        trials = matching(
            params["query.term"], [one for one in self.papers if one.source == "clinicaltrials"]
        )
        return {"totalCount": len(trials), "studies": [replies.trial(paper) for paper in trials]}

    def _openalex(self, path, params):
        if path != "works":
            name, _, value = path.removeprefix("works/").partition(":")
            paper = self._one(**{name: value})
            return paper and replies.openalex(paper)
        papers = self._journals_and_preprints()
        if "search" in params:
            papers = matching(params["search"], papers)
        else:
            relation, _, work = params["filter"].partition(":")
            seeds = [paper for paper in papers if replies.openalex(paper)["id"].endswith(work)]
            papers = self._linked(seeds, forwards=relation == "cites")
        size, page = int(params["per-page"]), int(params.get("page", 1))
        results = [replies.openalex(paper) for paper in papers[(page - 1) * size : page * size]]
        return {"meta": {"count": len(papers)}, "results": results}

    def _crossref(self, path, params):
        if path == "works":
            return {"message": {"total-results": sum(bool(paper.doi) for paper in self.papers)}}
        paper = self._one(doi=path.removeprefix("works/"))
        return paper and {"status": "ok", "message": replies.crossref(paper)}

    def _uniprot(self, path, params):
        genes = [gene for gene in self.genes if f'"{gene.symbol.upper()}"' in params["query"].upper()]
        return {"results": [replies.uniprot(gene) for gene in genes]}

    def _quickgo(self, path, params):
        genes = [gene for gene in self.genes if gene.gene_id == params.get("geneProductId")]
        rows = [replies.quickgo(annotation) for gene in genes for annotation in gene.annotations]
        return {"numberOfHits": len(rows), "results": rows}

    def _gtex(self, path, params):
        symbol = params.get("geneId") or params["gencodeId"]
        genes = [gene for gene in self.genes if gene.symbol == symbol and gene.expression_data]
        if path == "reference/gene":
            return {"data": [{"geneSymbol": symbol, "gencodeId": symbol} for _ in genes]}
        tissues = genes[0].expression_data["tissues"].items()
        return {"data": [{"tissueSiteDetailId": name, "median": tpm, "unit": "TPM"} for name, tpm in tissues]}


def matching(query, papers):
    """The papers that a Boolean query matches, read left to right as PubMed does."""
    return [paper for paper in papers if _expression(iter(TOKEN.findall(query)), paper)]


def _expression(tokens, paper):
    value, operator = True, "AND"
    for token in tokens:
        if token == ")":
            break
        if token in ("AND", "OR", "NOT"):
            operator = token
            continue
        term = _expression(tokens, paper) if token == "(" else _term(token, paper)
        value = {"AND": value and term, "OR": value or term, "NOT": value and not term}[operator]
        operator = "AND"
    return value


def _term(token, paper):
    if span := re.fullmatch(r"(\d{4}):(\d{4})\[dp\]|\w+:\[(\d{4})\S+ TO (\d{4})\S+\]", token):
        first, last = map(int, filter(None, span.groups()))
        return first <= (paper.year or 0) <= last
    prefix, words, tag = re.fullmatch(r'(?:(\w+):)?"?(.*?)"?(?:\[(\w+)\])?', token).groups()
    exact = {
        "doi": [paper.doi],
        "ext_id": [paper.pmid],
        "src": ["ppr" if paper.preprint else "med"],
        "publisher": ["biorxiv"] * paper.preprint,
        "pt": paper.publication_types,
        "pub_type": paper.publication_types,
        "mh": paper.keywords,
    }
    if (field := (prefix or tag or "").lower()) in exact:
        return words.lower() in map(str.lower, exact[field])
    text = " ".join([paper.title, paper.abstract, *paper.keywords])
    return words[:-1] in text.lower() if words.endswith("*") else set(stems(words)) <= set(stems(text))
