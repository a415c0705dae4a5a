import ast
import re
import subprocess
import sys
from pathlib import Path

from tests.file_helpers import rows_in
from tests.server import Server, environment

PAGE = Path(__file__).resolve().parents[2] / "docs" / "api.md"


def test_the_script_in_the_docs_runs_the_whole_loop(tmp_path):
    script = re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]

    with Server(tmp_path / "data") as server:
        server.create_admin()
        env = environment(
            tmp_path,
            HANDFUL_URL=server.url,
            HANDFUL_TOKEN=server.token,
            NO_PROXY="127.0.0.1",
        )
        output = subprocess.check_output(
            [sys.executable, "-c", script], env=env, text=True
        )

    predicted, _, exported = output.partition("\n")
    assert ast.literal_eval(predicted)[0]["labels"] == ["damaged"]
    rows = rows_in(exported)
    assert len(rows) == 12
    assert all((row["labels"] == ["late"]) == ("late" in row["text"]) for row in rows)
