"""What the timed experiments work with."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morelike.settings import Settings


@dataclass(frozen=True)
class Bench:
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
