"""Runs morelike from a checkout, with nothing but Python and pip.

    python3 run.py serve ~/Pictures    or any other morelike command
    python3 run.py test                with any of pytest's arguments

The first run installs the locked dependencies into .venv, and touches nothing outside it.
"""

import hashlib
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = HERE / "requirements.lock"


def install(*extras: str) -> None:
    wanted = hashlib.sha256(
        LOCK.read_bytes() + (HERE / "pyproject.toml").read_bytes() + bytes(HERE)
    )
    stamps = [VENV / f"installed-{part}-{wanted.hexdigest()[:16]}" for part in ("app", *extras)]
    if all(path.exists() for path in (PYTHON, *stamps)):
        return
    print("Installing morelike into .venv. This takes a minute, once.", file=sys.stderr)
    # Debian's Python cannot put pip into a new environment, but its own pip can install there.
    own_pip = importlib.util.find_spec("ensurepip") is not None
    venv.create(VENV, with_pip=own_pip, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    project = f".[{','.join(('formats', *extras))}]"
    # An older Mac must get an older wheel, and not the newest source to compile.
    options = ["--quiet", "--prefer-binary", "--constraint", LOCK.name, "--editable", project]
    if subprocess.call([*map(str, pip), "install", *options], cwd=HERE, stdout=sys.stderr):
        sys.exit(
            "pip could not install morelike. Its message is above. If a package has no build for "
            "this machine, docs/deployment.md lists the versions of Python that work on it."
        )
    for stamp in stamps:
        stamp.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("morelike needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("test")
        os.chdir(HERE)
        # Each core gets a process, so the threads of faiss would only take one from another test.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        on_all_cores = ["--numprocesses", "auto", "--dist", "worksteal"]
        command = [str(PYTHON), "-m", "pytest", *on_all_cores, *arguments[1:]]
    else:
        install()
        command = [str(PYTHON), "-P", "-m", "morelike", *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
