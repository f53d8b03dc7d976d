"""How long the commands take to start."""

import sys
from functools import partial

from morelike.bench.speed.timing import COMMAND, Comparison, run, seconds_of
from morelike.bench.speed.workspace import Workspace

_TIMES = 7


def starting(workspace: Workspace) -> list[Comparison]:
    env = workspace.env(workspace.settings.data_dir / "commands")
    run(*COMMAND, "index", workspace.copy_of_sample("few", 20)[0], "--encoder", "pixels", env=env)

    def seconds(*command: str) -> float:
        return seconds_of(partial(run, *command, env=env), _TIMES)

    baseline = "Importing NumPy", seconds(sys.executable, "-c", "import numpy")
    return [
        Comparison(f"morelike {words}", seconds(*COMMAND, *words.split()), *baseline)
        for words in ("--help", "collections list")
    ]
