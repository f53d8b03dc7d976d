"""The scripts in examples/. tests/test_docs.py runs the examples in the docs."""

import os
import re
import subprocess
import sys

from tests.client.conftest import TOKEN
from tests.support import ROOT


def run_script(name, server, *arguments, token=TOKEN):
    """With -S and no PYTHONPATH, nothing that is installed can be imported."""
    command = [sys.executable, "-S", ROOT / "examples" / name, *arguments, "--server", server]
    env = os.environ | {"MORELIKE_TOKEN": token, "no_proxy": "127.0.0.1", "PYTHONPATH": ""}
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_the_example_of_a_search_improves_its_results(server, collection):
    done = run_script("search_by_example.py", server, "8/*", "--collection", collection.name)
    right = [int(number) for number in re.findall(r"(\d+) of the top", done.stdout)]
    assert len(right) == 4 and right[-1] > right[0], done.stderr


def test_the_example_of_a_scale_orders_the_digits(server, digits):
    done = run_script("order_by_attribute.py", server, "--level", r"(\d)/")
    assert "but larger" in done.stdout, done.stderr
    strip = [int(digit) for digit in re.search(r"16 rounds.*: (.*)", done.stdout)[1].split()]
    assert min(strip[:5]) > max(strip[-5:]) + 3


def test_the_example_of_classes_sorts_the_digits(server, digits, tmp_path):
    script, out = "sort_into_classes.py", tmp_path / "digits.csv"
    done = run_script(script, server, "--pattern", r"(\d)/", "--out", out)
    right = [int(number) for number in re.findall(r"(\d+) of 300", done.stdout)]
    assert len(right) == 3 and right[0] < right[-1] > 270, done.stderr
    assert out.read_text().count("\n") == 301
    refused = run_script(script, server, token="wrong")
    assert refused.returncode == 1 and re.fullmatch(".*token.*\n", refused.stderr)
