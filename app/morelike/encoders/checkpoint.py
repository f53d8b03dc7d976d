"""A pinned model's files: from the user's folder, the local cache, or the Hugging Face hub."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from morelike.encoders.base import Report, report_nothing
from morelike.errors import Unavailable, UserError
from morelike.settings import Settings

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    encoder: str
    repository: str
    revision: str
    sha256: Mapping[str, str]  # Of each file, by its name.

    def file(self, name: str, settings: Settings, report: Report = report_nothing) -> Path:
        if settings.models_dir is None:
            return self._cached(name) or self._downloaded(name, report)
        path = settings.models_dir / self.encoder / name
        if not path.is_file():
            raise Unavailable(
                f"MORELIKE_MODELS_DIR is set, but {path} does not exist. Copy it there from "
                f"{self.repository}, or use --encoder classic, which needs no model."
            )
        return path

    def needs_download(self, settings: Settings) -> bool:
        return settings.models_dir is None and self._cached(WEIGHTS) is None

    def verified(self, name: str, settings: Settings, report: Report = report_nothing) -> Path:
        """The file, with its hash checked: another would give vectors unlike the stored ones."""
        with (path := self.file(name, settings, report)).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == self.sha256[name]:
                return path
        fault = f"{path} is damaged, or is not revision {self.revision} of {self.repository}"
        if settings.models_dir is not None:
            raise UserError(f"{fault}. Copy it there again.")
        # In the hub's cache, the path is usually a link to the content.
        for each in {path.resolve(), path}:
            each.unlink(missing_ok=True)
        raise Unavailable(f"{fault}. It has been discarded, so try again to download it anew.")

    def _cached(self, name: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache  # Slow to import, and seldom needed.

        cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
        return Path(cached) if isinstance(cached, str) else None

    def _downloaded(self, name: str, report: Report) -> Path:
        from huggingface_hub import constants

        from morelike.encoders.download import DownloadFailed, download

        def tick(done: int, total: int) -> None:
            # The time left is reckoned from an activity's first figures, so only real ones count.
            activity = f"Downloading the {self.encoder} model{' (MB)' if total else ''}"
            report(activity, done // 10**6, -(-total // 10**6))

        try:
            download(self.repository, self.revision, name, tick)
            if path := self._cached(name):
                return path
            raise DownloadFailed("it sent another revision")
        except DownloadFailed as error:
            raise Unavailable(
                f"The {self.encoder} model could not be downloaded from {constants.ENDPOINT} "
                f"into {constants.HF_HUB_CACHE} ({error}). Mend that and try again. Or put the "
                "model's files under MORELIKE_MODELS_DIR, or use --encoder classic, which needs "
                "no download."
            ) from error
