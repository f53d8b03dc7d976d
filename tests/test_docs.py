import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from morelike import cli
from morelike.encoders import ENCODERS, siglip2
from morelike.learning.ordering import methods as ordering
from morelike.learning.relevance import methods
from morelike.settings import Settings
from tests.support import ROOT, need_model, put, run, serving

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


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


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
def test_the_examples_run(tmp_path):
    """Those marked `console` need Docker, a cluster, the data sets or a terminal of their own."""
    need_model(siglip2.CHECKPOINT)
    for seed, name in enumerate(["a.png", "b.png", "cat.jpg", "holiday/beach.jpg", "c.tif"]):
        put(tmp_path, f"Pictures/{name}", seed), put(tmp_path, f"Scans/{name}", seed + 1)
    put(tmp_path, "mine.py", blocks(text_of("benchmarks"), "python")[0].encode())
    data_dir = tmp_path / "data"
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "MORELIKE_DATA_DIR": str(data_dir),
        "no_proxy": "127.0.0.1",
    }
    assert run("index", tmp_path / "Pictures", data_dir=data_dir).returncode == 0
    with serving(data_dir) as server:
        script = "".join(blocks(text_of("api", "commands", "tables", "deployment", "benchmarks")))
        script = script.replace("~/", f"{tmp_path}/").replace("http://127.0.0.1:8000", server.url)
        done = subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert "Imported answers: 2" in done.stdout
        # It is a copy of b.png, which the examples answer with yes.
        assert f"{tmp_path}/Scans/a.png\n" in done.stdout
    assert (tmp_path / "matches/a.png").is_symlink()
    assert "mine:nearest" in (tmp_path / "bench-results/table.md").read_text()


def test_every_command_line_in_the_docs_has_real_commands_and_flags():
    known = dict(commands(cli.command_tree()))
    lines = [
        line.split("#")[0].split()
        for page in PAGES
        for block in blocks(page.read_text(), "(?:sh|console)")
        for line in re.findall(r"(?:^| )morelike (.*)", block.replace("\\\n", ""), re.MULTILINE)
    ]
    assert len(lines) > 15
    for words in lines:
        command = known.get(tuple(words[:2])) or known[words[0],]
        assert {word for word in words if word.startswith("--")} <= flags_of(command), words


def test_every_route_is_in_the_docs_and_no_other(client):
    routes = {
        f"{method.upper()} {re.sub('{.*?}', '{id}', path.removeprefix('/api/v1'))}"
        for path, by_method in client.get("/openapi.json").json()["paths"].items()
        for method in by_method
    }
    assert set(re.findall(r"`((?:GET|POST|PATCH|DELETE) /.*?)`", text_of("api"))) == routes


def test_each_command_is_documented_with_its_own_flags_and_no_others():
    real = {words: flags_of(c) for words, c in commands(cli.command_tree())}
    documented = {}
    # A table gives a command's flags within its usage, or in a column of their own.
    for usage, *cells in lines_of(text_of("commands", "benchmarks"), "Command"):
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
    documented = {name: default for name, default, _ in lines_of(text_of("commands"), "Variable")}
    defaults = {f"`MORELIKE_{n.upper()}`": f.default for n, f in Settings.model_fields.items()}
    assert documented.keys() == defaults.keys()
    del defaults["`MORELIKE_WORKERS`"]  # It depends on the machine.
    for name, default in defaults.items():
        if isinstance(default, int | float | str):
            assert documented[name].strip("`").replace(",", "") == str(default), name


def test_the_table_of_encoders_has_each_one_and_no_other():
    names = [names_in(line[0])[0] for line in lines_of(text_of("commands"), "Name")]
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
