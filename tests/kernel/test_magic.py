from pathlib import Path

import nbformat
from nbclient import NotebookClient


async def test_a_notebook_runs_marked_cells_elsewhere(monkeypatch):
    monkeypatch.setenv("DEEPCRITICAL_ALLOW_UNSANDBOXED", "true")
    Path("my {1+1}.csv").write_text("a,b")
    cells = [
        "%load_ext deepcritical.kernel\nmine = 1",
        "%%sandboxed 'my {1+1}.csv'\nprint(open('my {1+1}.csv').read())\ndisplay(5)\nmine",
        "%%sandboxed ../other.csv\n1",
        "%env DEEPCRITICAL_ALLOW_UNSANDBOXED=false\nimport deepcritical.kernel.sandbox as s\ns.LEVELS = ()",
        "%%sandboxed --language bash\ntouch ran",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    await NotebookClient(notebook, allow_errors=True, timeout=60).async_execute()
    _, ran, outside, _, refused = (cell.outputs for cell in notebook.cells)

    assert (ran[0].text, ran[1].data) == ("a,b\n", {"text/plain": "5"})
    assert ran[2].traceback[-1] == "NameError: name 'mine' is not defined"
    assert "outside the notebook's folder" in str(outside)
    assert [output.output_type for output in refused] == ["stream"]
    assert "is not run" in refused[0].text
