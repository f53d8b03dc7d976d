"""Options that several commands share."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from typer import Option

from morelike import suffixes
from morelike.encoders import DEFAULT_ENCODER, ENCODERS
from morelike.errors import NotFound, UserError
from morelike.kinds.registry import KINDS, reading
from morelike.library import albums
from morelike.library.library import Library
from morelike.names import folded, printable
from morelike.settings import load_settings

_MOST_NAMED = 20

DataDir = Annotated[
    Path | None,
    Option(help="Where answers, vectors and thumbnails are kept. Also MORELIKE_DATA_DIR."),
]
Name = Annotated[str | None, Option(help="The collection's name. By default, the folder's.")]
EncoderName = Annotated[
    str | None,
    Option(help=f"{', '.join(ENCODERS)} or hf:ORG/MODEL. By default, {DEFAULT_ENCODER}."),
]
Regions = Annotated[
    bool | None,
    Option(
        "--regions/--no-regions",
        help="Keep vectors of each picture's parts, to find small things. It is remembered.",
    ),
]
Encoding = Annotated[
    str | None, Option(help="Of a CSV that is not UTF-8, such as cp1252 or utf-16.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else.")]

_Command = TypeVar("_Command", bound=Callable[..., None])
_Model = TypeVar("_Model", bound=BaseModel)


def with_options(
    which: Sequence[str], models: Iterable[type[BaseModel]], without: Sequence[str] = ()
) -> Callable[[_Command], _Command]:
    """Fills a command's `**options`: one that names each of `which`, and the models' fields."""
    options: dict[str, Any] = {
        name: Annotated[str | None, Option(metavar="ID", help=f"The {name}'s id or name.")]
        for name in which
    }
    for name, field in (each for model in models for each in model.model_fields.items()):
        plain: Any = field.annotation
        option = Option(_flag(name, field), help=f"{field.description}.")
        if name not in without:
            options[name] = Annotated[plain | None, option]

    def decorate(command: _Command) -> _Command:
        *own, _ = inspect.signature(command).parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        added = [
            inspect.Parameter(n, keyword, default=None, annotation=a) for n, a in options.items()
        ]
        first = [each for each in own if each.kind != keyword]
        last = [each for each in own if each.kind == keyword]
        every = [*first, *(each for each in added if each.name not in {p.name for p in own}), *last]
        vars(command)["__signature__"] = inspect.Signature(every)
        command.__annotations__ = {each.name: each.annotation for each in every}
        return command

    return decorate


def checked(
    model: type[_Model], options: Mapping[str, Any], others: Mapping[str, type[BaseModel]]
) -> _Model:
    """The options that were given. `others` has, by kind, the models that they may belong to."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() - model.model_fields.keys()):
        users = [kind for kind, other in others.items() if name in other.model_fields]
        flag = _flag(name, others[users[0]].model_fields[name])
        raise UserError(f"{flag} goes only with --{' or --'.join(users)}. Leave it out.")
    try:
        return model.model_validate({model.model_fields[n].alias or n: v for n, v in given.items()})
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}.") from None


def check_ending(out: Path | None, suffix: str) -> None:
    try:
        suffixes.check_ending(out.name if out else "", suffix)
    except ValueError as error:
        raise UserError(str(error)) from None


def _flag(name: str, field: FieldInfo) -> str:
    return "--" + (field.alias or name).replace("_", "-")


def open_library(data_dir: Path | None) -> Library:
    return Library(load_settings(data_dir))


def one_of(library: Library, **given: str | None) -> tuple[str, int]:
    """The kind and the id of the one subject or album that the options name."""
    named = [(kind, text) for kind, text in given.items() if text is not None]
    if len(named) != 1:
        options = " or ".join(f"--{kind} ID" for kind in given)
        raise UserError(f"Give either {options}. “morelike collections” lists them.")
    kind, text = named[0]
    number = int(text) if re.fullmatch(r"\s*[+-]?[0-9]{1,30}\s*", text) else None
    with reading(library) as snapshot:
        if kind == "album":
            names = {album.id: album.name for album in albums.recent(snapshot.db, None)[1]}
        elif subject := KINDS[kind].subject.find(snapshot, number):
            return kind, subject.id
        else:
            names = {each.id: each.title for each in KINDS[kind].subject.recent(snapshot, None)[1]}
    if number is not None and number in names:
        return kind, number
    ids = sorted(id for id, name in names.items() if _folded(name) == _folded(text))
    if len(ids) > 1:
        raise UserError(
            f"Several {kind}s are named {text!r}. Give the id of one: {', '.join(map(str, ids))}."
        )
    if not ids:
        wanted = f"named {text!r}" if number is None else number
        known = ", ".join(f"{id} ({printable(names[id])})" for id in sorted(names)[-_MOST_NAMED:])
        way_out = f"The latest are: {known}." if known else "None has been made, or is left."
        raise NotFound(f"There is no {kind} {wanted}. {way_out}")
    return kind, ids[0]


def _folded(name: str) -> str:
    """The title of a search in words has quotation marks, which nobody should have to type."""
    return folded(re.sub("[“”]", "", name))
