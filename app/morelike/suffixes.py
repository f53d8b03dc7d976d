"""The format that a file's name asks for. Commands and the client both go by this."""

from collections.abc import Mapping
from pathlib import PurePath

# Other programs would take a file that ends so for something else than we can write.
_FOREIGN = (".xlsx", ".xls", ".ods", ".tsv", ".parquet", ".npy", ".xmp", ".gz", ".tar")
_OURS = (".csv", ".json", ".jsonl", ".zip", ".npz")


def format_for(name: str, format: str | None, suffixes: Mapping[str, str]) -> str | None:
    """The format given, or else the first of those with the longest suffix that ends the name.

    None if the name has no suffix. Raises ValueError if the file would not be what its name says.
    """
    name = PurePath(name).name.lower()
    fitting = [each for each, suffix in suffixes.items() if name.endswith(suffix)]
    named = max(fitting, key=lambda each: len(suffixes[each]), default=None)
    if format is None and named is None and PurePath(name).suffix:
        endings = ", ".join(dict.fromkeys(suffixes.values()))
        raise ValueError(f"There is no format for {name!r}. End it in {endings}, or give a format.")
    if format and format in suffixes:
        check_ending(name, own := suffixes[format])
        if named and suffixes[named].endswith(own) and suffixes[named] != own:
            raise ValueError(f"{name!r} would be taken for {named}. End it in {own} alone.")
    return format or named


def check_ending(name: str, suffix: str) -> None:
    """Raises ValueError if the name says that the file is of another type than `suffix` does."""
    ending = PurePath(name).suffix.lower()
    if ending in (*_OURS, *_FOREIGN) and not suffix.endswith(ending):
        raise ValueError(f"{name!r} would not hold what its name says. End it in {suffix}.")
