import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import morelike
from morelike import cli
from morelike.encoders import ENCODERS
from morelike.kinds import registry
from morelike.learning.ordering import methods as ordering
from morelike.learning.relevance import methods
from morelike.settings import Settings
from tests.colours import draw_stripes
from tests.support import ROOT, put, serving

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
KINDS = [f"{kind}s" for kind in registry.KINDS]
# Every command imports this as sitecustomize, so that words can be searched with no download.
SMALL_DEFAULT_ENCODER = """
import numpy as np
from morelike import encoders
from morelike.encoders.base import Encoder, Words

class MeanColour(Encoder):
    name, summary, dimensions, reads_words = "mean-colour", "For tests", 3, True

    def encode(self, picture):
        return np.asarray(picture, np.float32).mean(axis=(0, 1)) / 255

    def encode_words(self, text):
        return Words(np.float32([name in text for name in ("red", "green", "blue")]), cut=False)

encoders.ENCODERS[MeanColour.name] = MeanColour
encoders.DEFAULT_ENCODER = MeanColour.name
"""


def text_of(*names):
    return "".join((ROOT / f"docs/{name}.md").read_text() for name in names)


def blocks(text, language="sh"):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def lines_of(text, heading):
    """The cells of each line, in the tables whose first column has that heading."""
    bodies = re.findall(rf"^\| {heading} \|.*\n\|-.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    lines = "".join(bodies).splitlines()
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def names_in(text):
    return re.findall(r"`([^`]+)`", text)


def flags_in(text):
    return set(re.findall(r"--[a-z-]+", text))


def flags_of(command):
    flags = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
    return {flag for flag in flags if "--" in flag}


def commands(group, words=()):
    for name, command in group.commands.items():
        yield (*words, name), command
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The reader's home folder and shell."""
    if os.name == "nt":
        pytest.skip("the examples are for a POSIX shell")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MORELIKE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def shell(script):
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, script + done.stderr
    return done.stdout


def teach_as_on_the_pages(api):
    """Make the subjects that the examples name."""
    photos = api.collection("Pictures")
    photos.wait()
    photos.new_search(like="6-0-0.png", name="gulls").answer(
        {"5-1-0.png": True, "0-6-0.png": False}
    )
    photos.new_classifier("pets", ["red", "green"]).answer({"6-0-0.png": "red"})
    photos.new_tagger("things", ["red", "blue"])
    photos.new_album("Keepers", photos.pictures())
    photos.new_scale("red").answer({("6-0-0.png", "0-6-0.png"): "left"})


def test_the_examples_run_against_a_server(home, monkeypatch):
    """They run in the order of the pages. Those marked `console` need Docker or an install."""
    site = put(home, "site/sitecustomize.py", SMALL_DEFAULT_ENCODER.encode()).parent
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    for folder in ("Pictures", "Scans"):
        draw_stripes(home / folder)
    put(home, "Pictures/cat.jpg", 1), put(home, "Pictures/holiday/beach.jpg", 2)
    put(home, "paths.csv", b"path\ncat.jpg\nholiday/beach.jpg\n6-0-0.png\n")
    np.save("vectors.npy", np.eye(3))
    text = "".join(page.read_text() for page in PAGES if page.stem != "benchmarks")
    # The README starts the server, which runs beside the other examples.
    (serve,) = re.findall(r"^morelike serve (~\S*).*", text, re.MULTILINE)
    text = text.replace(f"\nmorelike serve {serve}", "\n#")
    printed, names = "", {}
    with serving(home / "data", os.path.expanduser(serve), env=dict(os.environ)) as api:
        teach_as_on_the_pages(api)
        text = text.replace("http://127.0.0.1:8000", api.url)
        for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
            if language == "sh":
                printed += shell(code)
            else:
                exec(code, names)
    assert "Imported answers: 2" in printed and '"image_ids":[1]' in printed
    assert f"{home}/Scans/6-0-0.png\n" in printed
    assert (home / "matches/6-0-0.png").is_symlink()
    assert (home / "pets/train/red").is_dir()
    assert '"red"' in (home / "things/metadata.jsonl").read_text()
    assert names["scores"]["6-0-0.png"] > names["scores"]["0-6-0.png"]
    assert len(names["best"]) == 5
    written = {"keepers.zip", "pictures.npz", "sharpest.zip", "kinds.csv", "morelike-restored"}
    assert written <= set(os.listdir())


def test_the_example_of_a_selector_of_your_own_runs(home):
    put(home, "mine.py", blocks(text_of("benchmarks"), "python")[0].encode())
    shell("".join(blocks(text_of("benchmarks"))))
    assert "mine:nearest" in (home / "bench-results/table.md").read_text()


def test_every_command_line_in_the_docs_has_real_commands_and_flags():
    known = dict(commands(cli.command_tree()))
    lines = [
        line.split("#")[0].split() or ["serve"]
        for page in PAGES
        for block in blocks(page.read_text(), "(?:sh|console)")
        for line in re.findall(r"(?:^| )morelike (.*)", block.replace("\\\n", ""), re.MULTILINE)
    ]
    assert len(lines) > 15
    for words in lines:
        command = known.get(tuple(words[:2])) or known[words[0],]
        assert {word for word in words if word.startswith("--")} <= flags_of(command), words


def test_each_route_stands_once_in_the_reference_and_no_other(client):
    routes = [
        (method.upper(), re.sub("{.*?}", "{id}", path.removeprefix("/api/v1")))
        for path, by_method in client.get("/openapi.json").json()["paths"].items()
        for method in by_method
    ]
    written = re.findall(r"`([A-Z]+(?:, [A-Z]+)*) (/.*?)`", text_of("reference"))
    documented = [
        (method, path)
        for verbs, pattern in written
        for method in verbs.split(", ")
        for path in {pattern.replace("{kind}", kind) for kind in KINDS}
    ]
    assert sorted(documented) == sorted(routes)


def test_the_reference_names_every_method_of_the_client_and_no_other():
    classes = [getattr(morelike, name) for name in morelike.__all__ if name != "ClientError"]
    public = {name for each in classes for name in dir(each) if not name.startswith("_")}
    documented = {
        name for line in lines_of(text_of("reference"), "Of") for name in names_in(line[1])
    }
    assert documented - {"id", "name"} == public - {"count", "index"}


def test_each_command_is_documented_with_its_own_flags_and_no_others():
    real = {words: flags_of(c) for words, c in commands(cli.command_tree())}
    documented = {}
    # A table gives a command's flags within its usage, or in a column of their own.
    for usage, *cells in lines_of(text_of("reference", "benchmarks"), "Command"):
        for words in re.findall(r"`morelike ([a-z]+(?:[ -][a-z]+)*)", usage):
            flags = flags_in(" ".join([usage, *cells[1:]]))
            documented.setdefault(tuple(words.split()), set()).update(flags)
    for flags, users, _ in lines_of(text_of("benchmarks"), "Shared option"):
        for words in names_in(users):
            documented[("bench", *words.removeprefix("bench").split())] |= flags_in(flags)
    # The page names --data-dir and --json once for all. `collections` only groups other commands.
    assert documented == {
        words: flags - {"--data-dir", "--json"}
        for words, flags in real.items()
        if words != ("collections",)
    }


def test_the_table_of_settings_has_each_one_with_its_default():
    documented = {name: default for name, default, _ in lines_of(text_of("reference"), "Variable")}
    defaults = {f"`MORELIKE_{n.upper()}`": f.default for n, f in Settings.model_fields.items()}
    assert documented.keys() == defaults.keys()
    del defaults["`MORELIKE_WORKERS`"]  # It depends on the machine.
    for name, default in defaults.items():
        if isinstance(default, int | float | str):
            assert documented[name].strip("`").replace(",", "") == str(default), name


def test_the_table_of_encoders_has_each_one_and_no_other():
    names = [names_in(line[0])[0] for line in lines_of(text_of("reference"), "Name")]
    assert {name for name in names if not name.startswith("hf:")} == set(ENCODERS)


@pytest.mark.parametrize(("heading", "kind"), [("Searches", methods), ("Attributes", ordering)])
def test_each_learner_and_selector_is_named_in_the_section_of_its_own_kind(heading, kind):
    section = text_of("methods").partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    assert {*kind.LEARNERS, *kind.SELECTORS} - set(names_in(section)) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.is_file(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"\W+", "-", heading.lower()) for heading in headings]
