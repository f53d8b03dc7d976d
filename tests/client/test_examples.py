"""The scripts in released_examples are copies of the released ones, and are never edited."""

import os
import re
import subprocess
import sys

import morelike
from morelike.indexing.manage import folders
from tests.client.conftest import TOKEN
from tests.colours import draw_stripes
from tests.support import ROOT, put

EXAMPLES, RELEASED = ROOT / "examples", ROOT / "tests/client/released_examples"
PAGE = (ROOT / "docs/python.md").read_text()


def run_script(script, server, *arguments, token=TOKEN):
    """With -S and no PYTHONPATH, nothing that is installed can be imported."""
    command = [sys.executable, "-S", script, *arguments, "--server", server]
    env = os.environ | {"MORELIKE_TOKEN": token, "no_proxy": "127.0.0.1", "PYTHONPATH": ""}
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_the_released_search_example_runs_on_either_client_py(server, collection, tmp_path):
    """tests/cli/test_serve.py runs today's examples of a search and of a scale."""
    script, arguments = RELEASED / "search_by_example.py", ("8/*", "--collection", collection.name)
    todays = f"import runpy, sys; sys.path[0] = {str(EXAMPLES)!r}; runpy.run_path({str(script)!r})"
    for each in (script, put(tmp_path, "todays.py", todays.encode())):
        done = run_script(each, server, *arguments)
        right = [int(number) for number in re.findall(r"(\d+) of the top", done.stdout)]
        assert len(right) == 4 and right[-1] > right[0], done.stderr


def test_the_released_attribute_example_orders_the_digits(server, digits):
    done = run_script(RELEASED / "order_by_attribute.py", server, "--level", r"(\d)/")
    assert "but larger" in done.stdout, done.stderr
    strip = [int(digit) for digit in re.search(r"16 rounds.*: (.*)", done.stdout)[1].split()]
    assert min(strip[:5]) > max(strip[-5:]) + 3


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
