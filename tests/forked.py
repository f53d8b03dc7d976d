"""Runs the command in a process of its own, forked from one that has already imported it.

Importing takes seconds, and the tests run some hundred commands.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

AVAILABLE = sys.platform == "linux"


def run(arguments, env, cwd):
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["morelike.cli"])
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = forks.Process(target=_as_the_command, args=(arguments, env, cwd, outputs))
        process.start()
        process.join()
        texts = [output.read_text() for output in outputs]
    return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


def _as_the_command(arguments, env, cwd, outputs):
    from morelike.cli import main

    for descriptor, output in enumerate(outputs, 1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["morelike", *arguments]
    main()
