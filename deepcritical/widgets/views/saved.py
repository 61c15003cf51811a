"""What a saved notebook shows in the panel's place."""

from markupsafe import Markup

from deepcritical import report
from deepcritical.run import Run
from deepcritical.widgets.views.status import phase

_FRAME = Markup('<div class="dc-saved">{}<p><small>{}</small></p></div>')


def summary(run: Run | None) -> dict[str, str]:
    """A MIME bundle of the question and its verdicts."""
    if run is None:
        invitation = "Run this cell to open the DeepCritical panel."
        return {"text/plain": invitation, "text/html": str(_FRAME.format("", invitation))}
    state = run.state
    standing = "was still under way" if run.running else f"is {phase(run)}"
    place = f"The run {standing}. Its folder is {run.folder.name}."
    verdicts = [
        f"{each.id} {each.verdict.verdict if each.verdict else 'not decided'}: {each.hypothesis.statement}"
        for each in state.inquiries
    ]
    return {
        "text/plain": "\n".join([state.question, *verdicts, place]),
        "text/html": str(_FRAME.format(Markup(report.summary_html(state)), place)),
    }
