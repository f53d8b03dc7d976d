"""The scripts in released_examples are copies of the released ones, and are never edited."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import morelike
from morelike.ingest import folders
from tests.client.conftest import TOKEN
from tests.colours import draw_stripes
from tests.support import ROOT

EXAMPLES, RELEASED = ROOT / "examples", ROOT / "tests/client/released_examples"
PAGE = (ROOT / "docs/python.md").read_text()


def run_script(script, server, *arguments, token=TOKEN):
    """With -S and no PYTHONPATH, nothing that is installed can be imported."""
    command = [sys.executable, "-S", script, *arguments, "--server", server]
    env = os.environ | {"MORELIKE_TOKEN": token, "no_proxy": "127.0.0.1", "PYTHONPATH": ""}
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("search_by_example.py", ["8/*"]), ("order_by_attribute.py", ["--level", r"(\d)/"])],
)
def test_a_released_example_prints_what_todays_does(server, collection, name, arguments):
    outputs = []
    for folder in (RELEASED, EXAMPLES):
        done = run_script(folder / name, server, *arguments, "--collection", collection.name)
        assert done.returncode == 0, done.stderr
        outputs.append(re.sub(r"/\d+\n$", "", done.stdout))
    assert outputs[0] == outputs[1] and f"See it at {server}/" in outputs[0]


def test_a_released_example_runs_on_todays_client_py(server, digits, tmp_path):
    script = shutil.copy(RELEASED / "search_by_example.py", tmp_path)
    beside = f"import runpy, sys; sys.path.insert(0, {str(EXAMPLES)!r}); runpy.run_path({script!r})"
    (tmp_path / "beside.py").write_text(beside)
    assert "After 3 rounds" in run_script(tmp_path / "beside.py", server, "8/*").stdout


def test_the_example_of_classes_sorts_the_digits(server, digits, tmp_path):
    script, out = EXAMPLES / "sort_into_classes.py", tmp_path / "digits.csv"
    done = run_script(script, server, "--pattern", r"(\d)/", "--out", out)
    right = [int(number) for number in re.findall(r"(\d+) of 300", done.stdout)]
    assert len(right) == 3 and right[0] < right[-1] > 270, done.stderr
    assert out.read_text().count("\n") == 301
    refused = run_script(script, server, token="wrong")
    assert refused.returncode == 1 and re.fullmatch(".*token.*\n", refused.stderr)


def test_the_code_in_the_docs_runs(server, colours, tmp_path, monkeypatch):
    draw_stripes(tmp_path / "Pictures")
    monkeypatch.setattr(folders, "DEFAULT_ENCODER", colours)
    monkeypatch.setenv("MORELIKE_TOKEN", TOKEN)
    monkeypatch.chdir(tmp_path)
    code, names = "".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), {}
    exec(code.replace("http://127.0.0.1:8000", server).replace("~/", ""), names)
    assert names["vector_of"]["6-0-0.png"].tolist() == [1, 0, 0]
    assert {"sharpest.zip", "kinds.csv"} <= set(os.listdir())


def test_the_docs_name_every_public_method_and_no_other():
    classes = [getattr(morelike, name) for name in morelike.__all__ if name != "ClientError"]
    public = {name for each in classes for name in dir(each) if not name.startswith("_")}
    cells = re.findall(r"^\|[^|]*\|([^|]*)\|[^|]*\|$", PAGE.partition("## Reference")[2], re.M)
    documented = set(re.findall(r"`(\w+)`", "".join(cells)))
    assert documented - {"id", "name"} == public - {"count", "index"}
