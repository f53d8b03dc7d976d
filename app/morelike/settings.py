"""Settings, each of which is also an environment variable that starts with MORELIKE_."""

import os
import re
import string
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from morelike.errors import TooLarge, UserError


def _home_and_drives() -> list[Path]:
    drives = ["/media", "/mnt", "/run/media", "/Volumes"]
    if os.name == "nt":
        drives = [f"{letter}:/" for letter in string.ascii_uppercase]
    return [Path.home(), *(Path(drive) for drive in drives)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MORELIKE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = platformdirs.user_data_path("morelike", appauthor=False)
    cache_dir: Path = platformdirs.user_cache_path("morelike", appauthor=False)
    models_dir: Path | None = None
    database_url: SecretStr | None = None
    token: SecretStr | None = None
    path_prefix: str = Field("", pattern=r"^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*$")
    public_url: str | None = None  # It is kept without the path prefix.
    device: Literal["auto", "cpu"] = "auto"
    roots: Annotated[list[Path], NoDecode] = Field(default_factory=_home_and_drives)
    workers: PositiveInt = min(os.cpu_count() or 1, 16)
    watch: bool = True
    regions: bool = True  # For the collections that have no choice of their own.

    max_upload_mb: PositiveFloat = 50
    max_megapixels: PositiveFloat = 500
    max_upload_megapixels: PositiveFloat = 120
    max_answers: PositiveInt = 10_000
    max_table_answers: PositiveInt = 250_000
    max_model_mb: PositiveFloat = 1000  # A picture of siglip2 takes 4 kB in a saved model.
    max_batch_size: PositiveInt = 100
    max_text_length: PositiveInt = 1_000
    max_query_pictures: PositiveInt = 100
    max_constraints: PositiveInt = 100
    max_request_mb: PositiveFloat = 5

    def apart(self, data_dir: Path) -> "Settings":
        """For a library of our own, which has nothing to do with the user's database."""
        return self.model_copy(update={"data_dir": data_dir, "database_url": None})

    @property
    def real_roots(self) -> list[Path]:
        return [Path(os.path.realpath(os.path.expanduser(root))) for root in self.roots]

    def is_below_roots(self, path: Path) -> bool:
        return any(path.is_relative_to(root) for root in self.real_roots)

    def may_follow(self, folder: Path, path: str | Path) -> bool:
        """Whether a collection may read that path, wherever its symbolic links lead.

        Roots that were set confine the folders below them. The owner has added any other folder.
        """
        is_confined = "roots" in self.model_fields_set and self.is_below_roots(folder)
        return not is_confined or self.is_below_roots(Path(os.path.realpath(path)))

    def checked_batch_size(self, size: int) -> int:
        if not 1 <= size <= self.max_batch_size:
            raise UserError(f"batch_size is {size}. It must be from 1 to {self.max_batch_size}.")
        return size

    def check_text_length(self, text: str) -> None:
        if len(text) > self.max_text_length:
            raise TooLarge(
                f"The text has {len(text):,} characters, and the limit is "
                f"{self.max_text_length:,}. Shorten it."
            )

    def check_answer_count(self, answers: int) -> None:
        if answers > self.max_answers:
            raise TooLarge(
                f"The request has {answers:,} answers, and the limit is {self.max_answers:,}. "
                "Send them in several requests."
            )

    @field_validator("roots", mode="before")
    @classmethod
    def _split_like_path(cls, value: Any) -> Any:
        return (
            [root for root in value.split(os.pathsep) if root] if isinstance(value, str) else value
        )

    @field_validator("path_prefix", mode="before")
    @classmethod
    def _with_one_slash(cls, prefix: str) -> str:
        return f"/{prefix.strip('/')}".removesuffix("/")

    @field_validator("public_url")
    @classmethod
    def _origin_only(cls, url: str | None, known: ValidationInfo) -> str | None:
        if url is None:
            return None
        prefix = re.escape(known.data.get("path_prefix", ""))
        origin = r"https?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?"
        if not (found := re.fullmatch(rf"({origin})({prefix})?/?", url)):
            raise ValueError(
                "It must look like https://pictures.example or http://192.168.1.20:8000, with no "
                "path but MORELIKE_PATH_PREFIX"
            )
        return found[1]

    @field_validator("data_dir", "cache_dir", "models_dir")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and Path(os.path.realpath(os.path.expanduser(path)))


def load_settings(data_dir: Path | None = None) -> Settings:
    try:
        return Settings(data_dir=data_dir) if data_dir else Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"MORELIKE_{str(fault['loc'][0]).upper()}"
        reason = fault["msg"].removeprefix("Value error, ")
        raise UserError(f"{name} cannot be {fault['input']!r}. {reason}.") from None
