import xml.etree.ElementTree as xml

import numpy as np
import pytest

from morelike.bench.orderer import accuracy
from tests.support import methods, printed, run


@pytest.fixture
def bench(tmp_path, digits_folder):
    def measure(command, *arguments, jobs=1, env=None):
        source = (digits_folder, "--encoder", "pixels", "--jobs", jobs, "--out", tmp_path / "out")
        found = printed("bench", command, *source, *arguments, data_dir=tmp_path, env=env)
        return {series["name"]: series["measures"] for series in found["series"]}

    return measure


def test_it_is_seeded_whatever_the_jobs_and_writes_its_files(bench, tmp_path):
    options = ("--queries", 6, "--answers", 10, "--hold-out", 0.3, *methods("auto", "no-feedback"))
    one, two = (bench("search", *options, jobs=jobs) for jobs in (1, 2))
    assert one["auto"]["MAP"] == two["auto"]["MAP"]
    assert one["auto"]["held-out MAP"]["mean"][-1] > one["no-feedback"]["held-out MAP"]["mean"][-1]
    assert xml.parse(tmp_path / "out/curves.svg").findall(".//{*}polygon")
    assert "no-feedback" in (tmp_path / "out/table.md").read_text()


def test_a_selector_of_ones_own_and_scikit_activeml_run(bench, tmp_path):
    code = "def top(s): return s.candidates[(-s.scores[s.candidates]).argsort()][: s.size]"
    (tmp_path / "mine.py").write_text(code)
    options = ("--queries", 2, "--answers", 5, *methods("mine:top", "top", "scikit-activeml"))
    found = bench("search", *options, env={"PYTHONPATH": str(tmp_path)})
    assert found["mine:top"]["MAP"] == found["top"]["MAP"] != found["scikit-activeml"]["MAP"]


def test_the_papers_experiments_run_every_method(bench):
    assert len(bench("apal", "--each", 1, "--rounds", 1, "--batch-size", 3)) == 6
    assert len(bench("degal", "--trials", 1, "--answers", 5)) == 7
    curve = bench("order", "--trials", 2, *methods("auto"))["auto"]["accuracy"]["mean"]
    assert curve[0] == 0.5 and curve[-1] > 0.7


def test_an_unknown_method_is_refused_with_the_known_ones(tmp_path):
    done = run("bench", "search", "--method", "best", data_dir=tmp_path)
    assert done.returncode == 1 and "quire" in done.stderr


def test_speed_gives_each_time_with_its_baseline(tmp_path, digits_folder):
    options = ("--only", "rescan", "--scale", 0.002, "--out", tmp_path)
    (found,) = printed("bench", "speed", digits_folder, *options, data_dir=tmp_path)["comparisons"]
    assert "200 unchanged" in found["what"] and found["seconds"] > 0 < found["baseline_seconds"]


def test_accuracy_is_that_of_a_loop_over_pairs():
    levels, scores = np.random.default_rng(0).integers(5, size=(2, 40))
    pairs = [(a, b) for a in range(40) for b in range(40) if levels[a] > levels[b]]
    expected = np.mean([(1 + np.sign(scores[a] - scores[b])) / 2 for a, b in pairs])
    assert accuracy(levels, scores) == pytest.approx(expected)
