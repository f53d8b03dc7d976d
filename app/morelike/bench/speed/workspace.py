"""What the timed parts work with: scratch libraries, real pictures, and servers."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morelike.bench.speed.timing import COMMAND
from morelike.client import Client, ClientError
from morelike.errors import Unavailable
from morelike.library.library import Library
from morelike.settings import Settings


@dataclass(frozen=True)
class Workspace:
    settings: Settings  # Their data folder is scratch space.
    files: list[Path]  # Real pictures.
    classes: np.ndarray  # (n,), numbers from 0
    vectors: Callable[[], np.ndarray]  # (n, d). They are encoded only if they are needed.
    scale: float  # Of every size, for a quick look.
    say: Callable[[str], None]

    def size(self, full: int) -> int:
        return max(round(full * self.scale), 20)

    def env(self, data_dir: Path) -> dict[str, str]:
        """For a command of ours, which must not touch the user's own data."""
        kept = ("MORELIKE_CACHE_DIR", "MORELIKE_MODELS_DIR", "MORELIKE_DEVICE", "MORELIKE_WORKERS")
        env = {k: v for k, v in os.environ.items() if k in kept or not k.startswith("MORELIKE_")}
        return env | {
            "MORELIKE_DATA_DIR": str(data_dir),
            "MORELIKE_ROOTS": str(self.settings.data_dir),
        }

    def library(self, name: str) -> Library:
        return Library(self.settings.apart(self.settings.data_dir / name))

    def copy_of_sample(self, name: str, count: int) -> tuple[Path, np.ndarray]:
        """A flat folder of random pictures, and their classes in the order of their names."""
        folder = self.settings.data_dir / name
        folder.mkdir()
        chosen = np.random.default_rng(0).permutation(len(self.files))[:count]
        for number, index in enumerate(chosen):
            shutil.copyfile(self.files[index], folder / f"{number:07}{self.files[index].suffix}")
        return folder, self.classes[chosen]

    @contextmanager
    def serving(self, library: Library) -> Iterator[tuple[Client, int]]:
        """Starts a real server. Gives a client of it, and the id of its process."""
        command = [*COMMAND, "serve", "--port", "0", "--no-browser"]
        env = self.env(library.settings.data_dir)
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
            try:
                assert process.stderr is not None
                if not (url := re.search(r"http://[^/]+", line := process.stderr.readline())):
                    raise Unavailable(f"The timed server did not start: {line}")
                yield Client(url[0]), process.pid
            except ClientError as error:
                raise Unavailable(f"A request to the timed server failed: {error}") from None
            finally:
                process.terminate()
