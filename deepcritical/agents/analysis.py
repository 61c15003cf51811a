"""The analysis agent: read each paper, check what was read, and have the kernel decide."""

import asyncio

from deepcritical import report
from deepcritical.agents.base import Agent, side_by_side
from deepcritical.agents.filters import outside_scope
from deepcritical.agents.own_data import analyse_file
from deepcritical.errors import KernelError, ReasonerError
from deepcritical.models import (
    VERDICT_MIME,
    AgentResult,
    AgentTask,
    AgentType,
    Cell,
    CodeBlock,
    CodeResult,
    Comparison,
    Finding,
    HitStatus,
    Inquiry,
    Paper,
    ResearchState,
    Update,
    Verdict,
)
from deepcritical.reasoning import grounding


class AnalysisAgent(Agent):
    type = AgentType.ANALYSIS
    allowed_tools = ("run_template", "run_code")

    async def run(self, task: AgentTask, state: ResearchState) -> AgentResult:
        if not task.hypothesis_id:
            analysis = await analyse_file(self, task.context["file"], state.question)
            outcome = analysis.error or f"{analysis.cells[-1].title} is done."
            return self.done(f"{analysis.file}: {outcome}", Update(data_analyses=[analysis]))

        inquiry = state.inquiry(task.hypothesis_id).model_copy(deep=True)
        queued = [state.papers[id] for id in inquiry.papers_with("queued")]
        await self._match_rows(inquiry, [paper for paper in queued if paper.rows])
        prose = [state.papers[id] for id in inquiry.papers_with("queued")]
        if prose:
            self.say(f"{inquiry.id}: reading {len(prose)} papers.")
        await side_by_side(self._read(inquiry, paper) for paper in prose)
        if prose and all(inquiry.hits[paper.id].status == "unreadable" for paper in prose) and len(prose) > 2:
            # That is the engine failing, not the papers. They stay queued for another round.
            reason = inquiry.hits[prose[0].id].reason
            for paper in prose:
                inquiry.hits[paper.id].status, inquiry.hits[paper.id].reason = "queued", ""
            return self.failed(f"No paper could be read. {reason}", Update(inquiries=[inquiry]))

        verdict = await self._decide(inquiry, state)
        inquiry.verdict, inquiry.gaps = verdict, _gaps(inquiry)
        summary = f"{inquiry.id} is {verdict.verdict}. {verdict.reason}"
        return self.done(summary, Update(inquiries=[inquiry]))

    async def _match_rows(self, inquiry: Inquiry, papers: list[Paper]) -> None:
        """Judge each distinct comparison once, however many rows share it."""
        parts = set(Comparison.model_fields)
        distinct = list(
            dict.fromkeys(row.model_dump_json(include=parts) for paper in papers for row in paper.rows)
        )
        if not distinct:
            return
        comparisons = [Comparison.model_validate_json(key) for key in distinct]
        matches = dict(zip(distinct, await self.reasoner.match(inquiry.hypothesis, comparisons), strict=True))
        for paper in papers:
            judged = [(row, matches[row.model_dump_json(include=parts)]) for row in paper.rows]
            findings = [
                grounding.from_row(row, match, inquiry.hypothesis, paper)
                for row, match in judged
                if match.directness != "unrelated"
            ]
            if findings:
                self._keep(inquiry, paper, findings)
            elif paper.source == "library":  # A registry entry has prose too, so it stays to be read.
                _note(inquiry, paper, "off topic", judged[0][1].reason)

    async def _read(self, inquiry: Inquiry, paper: Paper) -> None:
        """One unreadable paper costs that paper alone."""
        try:
            reading = await self.reasoner.read(inquiry.hypothesis, paper)
            if reading.quote:
                finding = await asyncio.to_thread(grounding.ground, reading, inquiry.hypothesis, paper)
                self._keep(inquiry, paper, [finding])
            else:
                _note(inquiry, paper, "no finding", reading.left_out)
        except grounding.Ungrounded as error:
            _note(inquiry, paper, "rejected", str(error))
        except ReasonerError as error:
            _note(inquiry, paper, "unreadable", str(error))
        self.say(f"{inquiry.id}: read {paper.label} ({inquiry.hits[paper.id].status}).")
        self.bench.offer(Update(inquiries=[inquiry.model_copy()]))

    def _keep(self, inquiry: Inquiry, paper: Paper, findings: list[Finding]) -> None:
        """Findings keep the order of the hits, whichever paper was read first."""
        kept = [finding for finding in findings if not outside_scope(finding, self.settings)]
        if not kept:
            _note(inquiry, paper, "off topic", outside_scope(findings[0], self.settings))
            return
        _note(inquiry, paper, "finding")
        rank = {id: place for place, id in enumerate(inquiry.hits)}
        inquiry.findings = sorted([*inquiry.findings, *kept], key=lambda finding: rank[finding.paper_id])

    async def _decide(self, inquiry: Inquiry, state: ResearchState) -> Verdict:
        """Run the very cell that the report will hold."""
        code, files = report.verdict_cell(state, inquiry)
        result = await self.tools.ask("run_template", CodeResult, code=code, files=files)
        if not (shown := result.data(VERDICT_MIME)):
            raise KernelError(f"The verdict cell of {inquiry.id} failed: {result.output[-500:]}")
        block = CodeBlock(code=code, language="python")
        inquiry.cells = [
            Cell(title="Verdict", block=block, result=result, files=[file.name for file in files])
        ]
        return Verdict.model_validate(shown[-1])


def _note(inquiry: Inquiry, paper: Paper, status: HitStatus, reason: str = "") -> None:
    """Record what became of a paper, in a new dict, since the manager may hold the old one."""
    hit = inquiry.hits[paper.id].model_copy(update={"status": status, "reason": reason})
    inquiry.hits = inquiry.hits | {paper.id: hit}


def _gaps(inquiry: Inquiry) -> list[str]:
    """What the evidence in hand leaves open."""
    findings = inquiry.findings
    direct = [finding for finding in findings if finding.directness != "indirect"]
    unnumbered = sum(not finding.numbers for finding in direct)
    clinical = inquiry.hypothesis.protocol.species == "human"
    gaps = {
        "No study that was read tests this hypothesis directly.": findings and not direct,
        "All the direct evidence comes from animals or cells.": direct
        and all(finding.species in ("animal", "cell") for finding in direct),
        "No randomised trial was found.": clinical
        and direct
        and inquiry.hypothesis.protocol.claim == "causal"
        and not any(finding.design == "randomised" for finding in direct),
        f"Direct or partial findings with no poolable numbers: {unnumbered} of {len(direct)}.": clinical
        and unnumbered,
    }
    return [gap for gap, holds in gaps.items() if holds]
