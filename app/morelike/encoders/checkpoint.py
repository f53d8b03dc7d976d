"""A pinned model's files: from the user's folder, the local cache, or the Hugging Face hub."""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from morelike.encoders.base import Report, report_nothing
from morelike.errors import Unavailable, UserError
from morelike.settings import Settings

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    encoder: str
    repository: str
    revision: str
    weights_sha256: str

    def file(self, name: str, settings: Settings, report: Report = report_nothing) -> Path:
        if settings.models_dir is None:
            return self._from_hub(name, report)
        path = settings.models_dir / self.encoder / name
        if not path.is_file():
            raise Unavailable(
                f"MORELIKE_MODELS_DIR is set, but {path} does not exist. Copy it there from "
                f"{self.repository}, or use --encoder classic, which needs no model."
            )
        return path

    def verify(self, weights: Path) -> None:
        """Check the weights' hash: other weights would give vectors unlike the stored ones."""
        with weights.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.weights_sha256:
                raise UserError(
                    f"{weights} is damaged, or is not revision {self.revision} of "
                    f"{self.repository}. Delete it and fetch it again."
                )

    def _from_hub(self, name: str, report: Report) -> Path:
        import huggingface_hub as hub  # Slow to import, and most commands never need it.

        cached = hub.try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        activity = f"Downloading the {self.encoder} model"
        report(activity, 0, 0)
        bar = _reporting_bar(activity, report)
        try:
            return Path(
                hub.hf_hub_download(self.repository, name, revision=self.revision, tqdm_class=bar)
            )
        except Exception as error:  # huggingface_hub passes on its HTTP clients' many error types.
            raise Unavailable(
                f"The {self.encoder} model could not be downloaded from huggingface.co "
                f"({type(error.__cause__ or error).__name__}). Check the network and the free "
                "disk space, put the model's files under MORELIKE_MODELS_DIR, or use "
                "--encoder classic, which needs no download."
            ) from error


def _reporting_bar(activity: str, report: Report) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        """A progress bar that draws nothing, and reports in megabytes."""

        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO(), leave=False)

        def display(self, *_: Any, **__: Any) -> None:
            report(f"{activity} (MB)", int(self.n / 1e6), int((self.total or 0) / 1e6))

    return Bar
