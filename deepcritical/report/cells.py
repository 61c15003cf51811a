"""The cell that decides a verdict, and the study table that it reads."""

import re

from deepcritical.models import InputFile, Inquiry, ResearchState
from deepcritical.report import templating


def verdict_cell(state: ResearchState, inquiry: Inquiry) -> tuple[str, list[InputFile]]:
    """A self-contained cell that displays the verdict, and the table that it reads."""
    return verdict_code(state, inquiry), [table_file(state, inquiry)]


def verdict_code(state: ResearchState, inquiry: Inquiry) -> str:
    return templating.python(
        "verdict",
        name=variable(inquiry),
        table=table_name(inquiry),
        protocol=inquiry.hypothesis.protocol.model_dump(mode="json", exclude_defaults=True),
        edits=[
            edit.model_dump(mode="json", exclude={"made_at"}, exclude_defaults=True)
            for edit in state.edits_of(inquiry)
        ],
    )


def table_file(state: ResearchState, inquiry: Inquiry) -> InputFile:
    from deepcritical import stats

    text = stats.to_frame(state.study_table(inquiry)).to_csv(index=False, lineterminator="\n")
    # Without the byte order mark, Excel garbles accents.
    return InputFile(name=table_name(inquiry), content=text.encode("utf-8-sig"))


def table_name(inquiry: Inquiry) -> str:
    return f"tables/{variable(inquiry).upper()}.csv"


def variable(inquiry: Inquiry) -> str:
    """The verdict's name in the notebook. A run folder may come from anyone, so the id is not trusted."""
    return re.sub(r"\W", "_", inquiry.id, flags=re.ASCII).lower()
