"""What collections, albums, searches, scales and classifiers have in common."""

import operator
import os
import unicodedata
import uuid
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, SupportsIndex

from morelike.client._listing import Item, Listing, pages_at
from morelike.client._transport import ClientError, Transport, without_none
from morelike.suffixes import format_for

# An item of a list of pictures, or its id, or its path in the collection.
Picture = Mapping[str, Any] | SupportsIndex | str
File = str | os.PathLike[str]
_SUFFIXES = {"csv": ".csv", "json": ".json", "paths": ".txt", "paths0": ".txt"}
_SUFFIXES |= {"jsonl": ".jsonl", "zip": ".zip", "xmp": ".xmp.zip", "xmp-copies": ".zip"}
_MOST_NAMED = 20


Sort = Literal[
    "added",
    "newest",
    "oldest",
    "name",
    "sharpest",
    "blurriest",
    "brightest",
    "darkest",
    "most_colourful",
    "least_colourful",
]


class Resource:
    """Something that the server stores. Only its id and its name are kept here."""

    _kind: ClassVar[str]  # The API's word for it.

    def __init__(self, transport: Transport, info: Item) -> None:
        self._transport = transport
        self.id: int = info["id"]
        self.name: str = self._name_in(info)
        self._collection_id: int = info.get("collection_id") or self.id
        self._route = f"/{self._kind}s/{self.id}"

    @property
    def url(self) -> str:
        """The address of its page."""
        return self._transport.url + self._route

    def info(self) -> Item:
        """Its settings and counts as they are now, with the fields of the REST API."""
        return self._transport.get(self._route)

    def change(self, **settings: Any) -> None:
        """Change its `name`, or any other field that the API's PATCH takes. Answers are kept."""
        self.name = self._name_in(self._transport.request("PATCH", self._route, settings))

    def delete(self) -> None:
        """Remove it from the server, with its answers. No picture is touched."""
        self._transport.request("DELETE", self._route)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Resource) and self.url == other.url

    def __hash__(self) -> int:
        return hash(self.url)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}: {self.name!r}>"

    @classmethod
    def _name_in(cls, info: Item) -> str:
        return info["name"]

    @classmethod
    def _create(cls, transport: Transport, body: Mapping[str, Any]) -> Self:
        return cls(transport, transport.post(f"/{cls._kind}s", body))

    @classmethod
    def _every(cls, transport: Transport, collection_id: int | None = None) -> list[Self]:
        found = transport.items(f"/{cls._kind}s", collection_id=collection_id)
        return [cls(transport, info) for info in found]

    @classmethod
    def _open(
        cls, transport: Transport, which: int | str, collection_id: int | None = None
    ) -> Self:
        noun = cls.__name__.lower()
        if isinstance(which, str):
            every = {each.id: each for each in cls._every(transport, collection_id)}
            return every[id_named(which, {id: each.name for id, each in every.items()}, noun)]
        found = cls(transport, transport.get(f"/{cls._kind}s/{operator.index(which)}"))
        if collection_id not in (None, found._collection_id):
            raise ClientError(f"The {noun} {which} belongs to collection {found._collection_id}.")
        return found

    def _list(self, part: str, **query: Any) -> Listing:
        return Listing(self._transport, pages_at(self._transport, f"{self._route}/{part}", query))

    def _picture_at(self, path: str) -> Item:
        route = f"/collections/{self._collection_id}/images"
        if not (found := self._transport.get(route, path=path)["items"]):
            raise ClientError(
                f"No picture has the path {path!r}. Give one that is relative to the collection's "
                "folder, as its lists do."
            )
        return found[0]

    def _id_of(self, picture: Picture) -> int:
        found = self._picture_at(picture) if isinstance(picture, str) else picture
        return operator.index(found["id"] if isinstance(found, Mapping) else found)

    def _ids_of(self, pictures: Picture | Iterable[Picture]) -> list[int]:
        if isinstance(pictures, str | Mapping) or not isinstance(pictures, Iterable):
            return [self._id_of(pictures)]
        return [*map(self._id_of, pictures)]

    def _export(self, file: File, overwrite: bool, format: str | None, **query: Any) -> Path:
        if not (format := format_for(os.fspath(file), format, _SUFFIXES)):
            raise ValueError("Give a format, or a file that ends in .csv, .json, .zip or .txt.")
        return self._save("export", file, overwrite, format=format, **query)

    def _write_sidecars(self, keyword: str | Iterable[str] | None, **options: Any) -> Item:
        keywords = [keyword] if isinstance(keyword, str) else [*(keyword or ())]
        body = without_none(options | {"keyword": keywords})
        return self._transport.post(f"{self._route}/sidecars", body)

    def _save(self, part: str, file: File, overwrite: bool, **query: Any) -> Path:
        """The file gets its name only once it is whole."""
        path = Path(file).expanduser()
        if not overwrite and os.path.lexists(path):
            raise FileExistsError(f"{path} already exists. Give another name, or overwrite=True.")
        if not path.parent.is_dir():
            raise FileNotFoundError(f"There is no folder {path.parent}. Make it first.")
        draft = path.with_name(f".morelike-{uuid.uuid4().hex}.part")
        pieces = self._transport._pieces(f"{self._route}/{part}", query)
        try:
            with closing(pieces), draft.open("wb") as target:
                target.writelines(pieces)
            return draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


class WithHistory(Resource):
    def undo(self, *, any: bool = False, annotator: str | None = None) -> str | None:
        """Reverse the last change of answers or, with `any`, of any kind. Says what it undid.

        Of an album, it reverses the last change of its pictures, their order or its name.
        """
        return self._transport.post(f"{self._route}/undo", any=any, annotator=annotator)["undone"]

    def redo(self, *, annotator: str | None = None) -> str | None:
        """Reverse the last undo. Says what it redid, or gives None if there was nothing to redo."""
        return self._transport.post(f"{self._route}/redo", annotator=annotator)["redone"]


def id_named(name: str, names: Mapping[int, str], noun: str) -> int:
    """Letter case and the form of accents count only where they tell two names apart."""
    ids = [id for id, each in names.items() if each == name]
    ids = ids or [id for id, each in names.items() if _folded(each) == _folded(name)]
    if len(ids) > 1:
        raise ClientError(f"More than one {noun} is named {name!r}. Give an id: {sorted(ids)}.")
    if not ids:
        known = ", ".join(map(repr, [*names.values()][:_MOST_NAMED]))
        others = f"There are: {known}." if known else "None has been made."
        raise ClientError(f"There is no {noun} named {name!r}. {others}")
    return ids[0]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def content_and_name(file: File) -> tuple[bytes, str]:
    path = Path(file).expanduser()
    return path.read_bytes(), path.name
