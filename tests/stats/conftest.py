import csv

import pytest

from deepcritical.models import StudyRow

ALLOCATION = {"random": "randomised", "alternate": "quasi-randomised", "systematic": "quasi-randomised"}


def number_or_text(text):
    try:
        return float(text)
    except ValueError:
        return text


@pytest.fixture(scope="session")
def published(shared):
    """Reads one of the published study tables, with any fields set for every row."""

    def read(name, **fields):
        with (shared / "meta-analysis" / f"{name}.csv").open(encoding="utf-8") as file:
            records = [{key: text for key, text in record.items() if text} for record in csv.DictReader(file)]
        rows = []
        for record in records:
            own = {key: text for key, text in record.items() if key in StudyRow.model_fields}
            if own.get("design") == "prospective":
                own["design"] = "cohort"
            if "allocation" in record:
                own["design"] = ALLOCATION[record["allocation"]]
            moderators = {key: number_or_text(text) for key, text in record.items()}
            rows.append(StudyRow(**own | fields, finding_id=record["study"], moderators=moderators))
        return rows

    return read
