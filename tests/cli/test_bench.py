import json
import xml.etree.ElementTree as xml

import numpy as np
import pytest

from morelike.bench.loop import Pace, User, simulate
from morelike.bench.methods.names import search_options
from morelike.bench.report import Report, summarise
from morelike.bench.scales.order import accuracy
from morelike.bench.speed.parts import adding, albums, pages
from morelike.bench.speed.workspace import Workspace
from morelike.errors import UserError
from morelike.kinds.sessions.session import Session, label
from morelike.settings import Settings
from morelike.teaching import editing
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
    code = "def top(s): print(1); return s.candidates[(-s.scores[s.candidates]).argsort()][:s.size]"
    (tmp_path / "mine.py").write_text(code)
    options = ("--queries", 2, "--answers", 5, *methods("mine:top", "top", "scikit-activeml"))
    found = bench("search", *options, env={"PYTHONPATH": str(tmp_path)})
    assert found["mine:top"]["MAP"] == found["top"]["MAP"] != found["scikit-activeml"]["MAP"]


def test_a_faulty_selector_is_located_and_the_finished_methods_are_kept(tmp_path):
    (tmp_path / "mine.py").write_text("def broken(s):\n    return s.candidates[10**9]")
    np.save(tmp_path / "v.npy", np.random.default_rng(0).normal(size=(40, 8)))
    rows = (f"{'train' if row < 30 else 'val'}/{row}.jpg,{row % 3}\n" for row in range(40))
    (tmp_path / "t.csv").write_text("path,label\n" + "".join(rows))
    data = (tmp_path / "v.npy", "--table", tmp_path / "t.csv", "--out", tmp_path / "out")
    options = ("--queries", 1, "--answers", 2, "--stopping", *methods("margin", "mine:broken"))
    env = {"PYTHONPATH": str(tmp_path)}
    done = run("bench", "search", *data, *options, data_dir=tmp_path, env=env)
    assert done.returncode == 1 and "IndexError" in done.stderr and "mine.py:2" in done.stderr
    (kept,) = json.loads((tmp_path / "out/results.json").read_text())["series"]
    assert (kept["name"], kept["learner"]) == ("margin", "paper")
    assert "(train, val)" in done.stdout and "± 0.000" not in done.stdout
    assert "folder is its class" in done.stderr and "--answers 60" in done.stderr


def test_a_table_by_round_gives_each_batch_size_its_own_round():
    runs = [{"P@20": [0.1, 0.2, 0.3]}]
    series = [summarise(f"k = {k}", "paper", [0, k, 2 * k], runs) for k in (3, 6)]
    assert Report("", {}, series, [("P@20", 1)], by_round=True).as_table().count("0.300") == 2


def test_the_papers_experiments_run_every_method(bench):
    found = bench("apal", "--each", 1, "--rounds", 1, "--batch-size", 3)
    rounds, mean = (found["apal, k = 3"][measure]["mean"] for measure in ("round ms", "ms"))
    assert len(found) == 6 and sum(rounds) == pytest.approx(6 * mean[-1])
    assert len(bench("degal", "--trials", 1, "--answers", 5)) == 7
    curve = bench("order", "--trials", 2, *methods("auto"))["auto"]["accuracy"]["mean"]
    assert curve[0] == 0.5 and curve[-1] > 0.7


def test_apals_experiment_uses_the_width_that_the_classes_choose(tmp_path):
    places = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    np.save(tmp_path / "vectors.npy", places)

    def arguments(classes):
        rows = "".join(f"{row},{each}\n" for row, each in enumerate(classes))
        (table := tmp_path / "table.csv").write_text("path,class\n" + rows)
        options = ("--each", 2, "--batch-size", 20, "--jobs", 1, "--out", tmp_path / "out")
        return ("bench", "apal", tmp_path / "vectors.npy", "--table", table, *options)

    chessboard = (*arguments(np.floor(2 * places).sum(axis=1) % 2), *methods("random"))
    chosen, plain = (
        printed(*chessboard, *flag, data_dir=tmp_path) for flag in ([], ["--no-cross-validate"])
    )
    assert chosen["settings"]["width"] < plain["settings"]["width"] == 1
    with_it, without = (each["series"][0]["measures"]["MAP"]["mean"] for each in (chosen, plain))
    assert with_it[-1] > without[-1]
    refused = run(*arguments(np.arange(300) < 3), data_dir=tmp_path)
    assert refused.returncode and "--no-cross-validate" in refused.stderr


@pytest.mark.parametrize(("name", "way_out"), [("best", "quire"), ("paper/auto", "--method auto")])
def test_a_method_that_cannot_run_is_refused_with_a_way_out(name, way_out):
    with pytest.raises(UserError, match=way_out):
        search_options(name)


def test_speed_gives_each_time_with_its_baseline(tmp_path, digits_folder):
    options = ("--only", "rescan", "--scale", 0.002, "--out", tmp_path)
    (found,) = printed("bench", "speed", digits_folder, *options, data_dir=tmp_path)["comparisons"]
    assert "200 unchanged" in found["what"] and found["seconds"] > 0 < found["baseline_seconds"]


def test_accuracy_is_that_of_a_loop_over_pairs():
    levels, scores = np.random.default_rng(0).integers(5, size=(2, 40))
    pairs = [(a, b) for a in range(40) for b in range(40) if levels[a] > levels[b]]
    expected = np.mean([(1 + np.sign(scores[a] - scores[b])) / 2 for a, b in pairs])
    assert accuracy(levels, scores) == pytest.approx(expected)


def test_speed_times_the_pages(tmp_path):
    real = np.float32(np.random.default_rng(0).normal(size=(60, 8)))
    bench = Workspace(
        Settings(data_dir=tmp_path), [], np.arange(60) % 6, lambda: real, 0.002, print
    )
    found = pages.pages(bench)
    assert len(found) == 6 and all(each.seconds > 0 < each.baseline_seconds for each in found)
    assert found[4].facts["kB"] < 1.2 * found[4].facts["kB at the top"]
    assert [each.seconds > 0 < each.baseline_seconds for each in albums.albums(bench)] == [True] * 3
    (added,) = adding.adding(bench)
    assert added.seconds > 0 < added.baseline_seconds


def test_pairs_for_the_best_few_are_measured_beside_those_for_the_whole_order(bench):
    found = bench("best", "--trials", 2, "--answers", 30, "--at-once", 5, "--count", 15)
    aimed, whole = (found[name]["hits"]["mean"] for name in ("aimed at the top", "the whole order"))
    assert aimed != whole and aimed[-1] > aimed[0] + 0.3


def test_the_loop_measures_at_each_checkpoint_even_when_the_questions_run_out(library, digits, api):
    wanted = []

    class Seven(User):
        """It has seven questions, and notes how many answers it is asked for."""

        kind = Session

        def settings(self, library, collection_id):
            return {"query": {"image_ids": [api.images(digits)[0]["id"]]}}

        def answer(self, session, given, most):
            wanted.append(most)
            asked = session.batch([])[: min(most, max(7 - given, 0))]
            editing.give(session, [label(image.id, True) for image in asked])
            return len(asked)

        def measure(self, session, given):
            return {"stored": len(session.answers)}

    assert simulate(Seven(Pace([0, 4, 10, 12], 3), 0), library, digits)["stored"] == [0, 4, 7, 7]
    assert wanted == [3, 1, 3, 3, 2]
    assert api.get("/sessions")["total"] == 0
