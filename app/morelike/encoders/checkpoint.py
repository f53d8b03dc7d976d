"""A pinned model's files: from the user's folder, the local cache, or the Hugging Face hub."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from morelike.encoders.base import Report, report_nothing
from morelike.errors import Unavailable, UserError, explain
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
                # In the hub's cache, `weights` is a link, and deleting that would mend nothing.
                raise UserError(
                    f"{weights.resolve()} is damaged, or is not revision {self.revision} of "
                    f"{self.repository}. Delete that file and fetch it again."
                )

    def _from_hub(self, name: str, report: Report) -> Path:
        # These are slow to import, and most commands never need them.
        from huggingface_hub import constants, try_to_load_from_cache

        from morelike.encoders.download import DownloadFailed, download

        cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)

        def tick(done: int, total: int) -> None:
            # The time left is reckoned from an activity's first figures, so only real ones count.
            activity = f"Downloading the {self.encoder} model{' (MB)' if total else ''}"
            report(activity, done // 10**6, -(-total // 10**6))

        try:
            return download(self.repository, self.revision, name, tick)
        except (DownloadFailed, OSError) as error:
            cause = explain(error) if isinstance(error, OSError) else str(error)
            raise Unavailable(
                f"The {self.encoder} model could not be downloaded from {constants.ENDPOINT} "
                f"into {constants.HF_HUB_CACHE} ({cause}). Mend that and try again, which "
                "carries on where it stopped. Or put the model's files under MORELIKE_MODELS_DIR, "
                "or use --encoder classic, which needs no download."
            ) from error
