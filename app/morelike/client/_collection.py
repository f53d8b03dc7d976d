"""A collection, as the client gives it: its pictures, and all that is made from them."""

import inspect
import math
import os
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self, TypeVar
from urllib.parse import urlencode

from morelike.client._album import Album
from morelike.client._listing import Item, Listing, listing_of
from morelike.client._resource import File, Picture, Resource, Sort, content_and_name
from morelike.client._subjects import Classifier, Cull, Scale, Search, Subject, Tagger
from morelike.client._tables import Table, table_and_name
from morelike.client._transport import ClientError, without_none
from morelike.suffixes import check_ending

_Made = TypeVar("_Made", bound=Resource)
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0


def full_path(folder: File) -> str:
    """The server has a working folder of its own, so a relative path is completed here."""
    return os.path.abspath(folder) if os.path.isdir(folder) else os.fspath(folder)


class Collection(Resource):
    """One or more folders of pictures, or one set of imported vectors.

    Each `new_…` method passes its other `options`, such as `filters` or `seed`, to the API.
    """

    _kind = "collection"

    def wait(
        self, timeout: float = math.inf, *, report: Callable[[Item], object] | None = None
    ) -> Self:
        """Return once it is indexed. `report`, such as `print`, is given the progress meanwhile."""
        deadline, pause = time.monotonic() + timeout, _SHORTEST_PAUSE
        while (info := self.info())["state"] != "ready":
            if info["state"] == "failed":
                raise ClientError(info["failure"])
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError(f"“{self.name}” is still being indexed. Call wait() again.")
            if report:
                report(info["progress"])
            time.sleep(min(pause, left))
            pause = min(2 * pause, _LONGEST_PAUSE)
        return self

    def folders(self) -> list[Item]:
        """Each has its `name`, its place as `folder`, its count of `images`, and any `problem`."""
        return self._transport.items(f"{self._route}/folders")

    def add_folder(self, folder: File, *, name: str | None = None, wait: bool = True) -> Self:
        """Index another folder in it. Its pictures' paths begin with `name`, or with its own."""
        self._transport.post(f"{self._route}/folders", {"folder": full_path(folder), "name": name})
        return self.wait() if wait else self

    def move_folder(self, folder: File, to: File, *, force: bool = False) -> Self:
        """Say where the folder with that name, or that old place, has moved to."""
        body = {"folder": full_path(to), "force": force}
        self._transport.request("PATCH", self._route_of(folder), body)
        return self.wait()

    def remove_folder(self, folder: File) -> None:
        """By name or place. Its answers are kept, and its pictures return if it is added again."""
        self._transport.request("DELETE", self._route_of(folder))

    def pictures(
        self,
        *,
        folder: str | None = None,
        file_name: str | None = None,
        taken_from: date | str | None = None,
        taken_to: date | str | None = None,
        camera: str | None = None,
        orientation: Literal["landscape", "portrait", "square"] | None = None,
        min_rating: int | None = None,
        keyword: str | None = None,
        among: str | None = None,
        sort: Sort = "added",
    ) -> Listing:
        """All its pictures, or those that meet every filter that is given."""
        query = {name: value for name, value in locals().items() if name != "self"}
        return self._list("images", **query)

    def picture(self, path: str) -> Item:
        """The picture with that path, which is relative to the collection's folder."""
        return self._picture_at(path)

    def odd_ones_out(self, folder: str | None = None) -> Listing:
        """The pictures that are least like the rest, or the rest of a folder, the oddest first."""
        return self._list("odd-ones-out", folder=folder)

    def map(self, *, album: Album | None = None, **filters: Any) -> Listing:
        """The pictures with `x` and `y`, alike ones together. It filters as `pictures` does."""
        inspect.signature(self.pictures).bind(**filters)  # A query would ignore a misspelt one.
        return self._list("map", album_id=album and album.id, **filters)

    def export_vectors(self, file: File, *, overwrite: bool = False) -> Path:
        """Write an .npz file with `vectors`, `paths` and `ids`, for `numpy.load`."""
        check_ending(str(file), ".npz")
        return self._save("vectors", file, overwrite)

    def undo_sidecars(self, id: int | None = None) -> Item:
        """Undo the latest writing of sidecars, or that one. Those edited since are `left_alone`."""
        return self._transport.post(f"{self._route}/sidecars/undo", id=id)

    def new_search(
        self,
        text: str | None = None,
        *,
        not_text: str | None = None,
        like: Picture | Iterable[Picture] = (),
        like_files: File | Iterable[File] = (),
        album: Album | None = None,
        **options: Any,
    ) -> Search:
        """Start from words, from pictures of the collection, from files of your own, or a mix."""
        files = [like_files] if isinstance(like_files, str | os.PathLike) else like_files
        uploads = [self._transport.send_file("/uploads", *content_and_name(f)) for f in files]
        query = {"text": text, "not_text": not_text, "image_ids": self._ids_of(like)}
        query["upload_ids"] = [upload["id"] for upload in uploads]
        return self._new(Search, options, query=query, album_id=album and album.id)

    def new_scale(
        self,
        name: str | None = None,
        *,
        album: Album | None = None,
        search: Search | None = None,
        from_scale: Scale | None = None,
        **options: Any,
    ) -> Scale:
        """With `search`, it asks about that search's best results. `best=12` aims at a top 12.

        It starts with the answers of `from_scale`, and then needs no name of its own.
        """
        sources = {"album_id": album and album.id, "session_id": search and search.id}
        old_id = from_scale and from_scale.id
        return self._new(Scale, options, name=name, from_attribute_id=old_id, **sources)

    def new_classifier(
        self,
        name: str,
        classes: Iterable[str] | Mapping[str, str | None] | None = None,
        *,
        album: Album | None = None,
        **options: Any,
    ) -> Classifier:
        """Give the classes' names, or a dict with words for each name, or `from_folders=True`."""
        if classes is not None:
            options["classes"] = _entries(classes, "classes")
        return self._new(Classifier, options, name=name, album_id=album and album.id)

    def new_classifier_from_table(
        self,
        name: str,
        table: Table,
        *,
        album: Album | None = None,
        skip_unmatched: bool = False,
        encoding: str | None = None,
        with_guesses: bool = False,
    ) -> Classifier:
        """A file, a DataFrame or dicts with `path` and `class` give its classes and answers.

        It warns of any rows that it has left out.
        """
        query = {"skip_unmatched": skip_unmatched, "with_guesses": with_guesses}
        return self._from_table(Classifier, name, table, album, encoding=encoding, **query)

    def new_tagger(
        self,
        name: str,
        tags: Iterable[str] | Mapping[str, str | None] | None = None,
        *,
        album: Album | None = None,
        **options: Any,
    ) -> Tagger:
        """`tags` has their names, or maps each name to words that describe it.

        With `from_keywords=True`, the files' keywords are answers and, without `tags`, tags too.
        """
        if tags is not None:
            options["tags"] = _entries(tags, "tags")
        return self._new(Tagger, options, name=name, album_id=album and album.id)

    def new_tagger_from_table(
        self,
        name: str,
        table: Table,
        *,
        album: Album | None = None,
        skip_unmatched: bool = False,
        encoding: str | None = None,
        with_guesses: bool = False,
        split_at_spaces: bool = False,
    ) -> Tagger:
        """As `new_classifier_from_table`, with `path` and `tags`, or a column for each tag."""
        query = {"skip_unmatched": skip_unmatched, "with_guesses": with_guesses}
        query["split_at_spaces"] = split_at_spaces
        return self._from_table(Tagger, name, table, album, encoding=encoding, **query)

    def new_cull(
        self,
        name: str,
        *,
        stacks: Literal["bursts", "copies"] = "bursts",
        album: Album | None = None,
        **options: Any,
    ) -> Cull:
        """It has a verdict for every picture at once. `stacks="copies"` finds duplicates."""
        return self._new(Cull, options, name=name, stacks=stacks, album_id=album and album.id)

    def new_album(self, name: str, pictures: Picture | Iterable[Picture] = ()) -> Album:
        """An album of these pictures, in this order."""
        return self._new(Album, {}, name=name, image_ids=self._ids_of(pictures))

    def open_search(self, which: int | str) -> Search:
        """By id or name. One with no name goes by its words."""
        return Search._open(self._transport, which, self.id)

    def open_scale(self, which: int | str) -> Scale:
        """By id or name."""
        return Scale._open(self._transport, which, self.id)

    def open_classifier(self, which: int | str) -> Classifier:
        """By id or name."""
        return Classifier._open(self._transport, which, self.id)

    def open_tagger(self, which: int | str) -> Tagger:
        """By id or name."""
        return Tagger._open(self._transport, which, self.id)

    def open_cull(self, which: int | str) -> Cull:
        """By id or name."""
        return Cull._open(self._transport, which, self.id)

    def open_album(self, which: int | str) -> Album:
        """By id or name."""
        return Album._open(self._transport, which, self.id)

    def open_model(self, file: File) -> Any:
        """Make the search, scale or other subject of a saved model here, to be taught further."""
        return self._load(file)[0]

    def apply_model(self, file: File) -> Listing:
        """The `results` of a saved model on these pictures. It leaves no subject behind."""
        made = self._load(file)
        try:
            return listing_of(self._transport, list(made[0].results()))
        finally:
            for subject in made:
                subject.delete()

    def searches(self) -> list[Search]:
        """The most recently used first."""
        return Search._every(self._transport, self.id)

    def scales(self) -> list[Scale]:
        """The most recently used first."""
        return Scale._every(self._transport, self.id)

    def offered_scales(self) -> list[Scale]:
        """Those of other collections that `new_scale` can start from, the last used first."""
        found = self._transport.items("/attributes/offered", collection_id=self.id)
        return [Scale(self._transport, info) for info in found]

    def classifiers(self) -> list[Classifier]:
        """The most recently used first."""
        return Classifier._every(self._transport, self.id)

    def taggers(self) -> list[Tagger]:
        """The most recently used first."""
        return Tagger._every(self._transport, self.id)

    def culls(self) -> list[Cull]:
        """The most recently used first."""
        return Cull._every(self._transport, self.id)

    def albums(self) -> list[Album]:
        """The most recently changed first."""
        return Album._every(self._transport, self.id)

    def _from_table(
        self, kind: type[_Made], name: str, table: Table, album: Album | None, **query: Any
    ) -> _Made:
        query |= {"name": name, "album_id": album and album.id}
        route = f"{self._route}/{kind._kind}s?{urlencode(without_none(query))}"
        made = self._transport.send_file(route, *table_and_name(table))
        counts = {"match no picture": len(made["unmatched"]), "are only guesses": made["guesses"]}
        for cause, count in counts.items():
            if count:
                warnings.warn(f"Rows that {cause} were left out: {count:,}.", stacklevel=3)
        return kind(self._transport, made)

    def _load(self, file: File) -> list[Subject[Any, Any]]:
        """The model's own subject first. The kinds that it can use come in lists."""
        reply = self._transport.send_file(f"{self._route}/models", *content_and_name(file))
        kinds = Subject._kinds.items()
        own = [(kind, reply[name]) for name, kind in kinds if reply.get(name)]
        used = [(kind, info) for name, kind in kinds for info in reply.get(f"{name}s", ())]
        return [kind(self._transport, info) for kind, info in own + used]

    def _route_of(self, folder: File) -> str:
        every, text = self.folders(), os.fspath(folder)
        fitting = [each for each in every if text in (each["name"], each["folder"])]
        fitting += [each for each in every if each["folder"] == os.path.realpath(text)]
        if not fitting:
            known = ", ".join(each["folder"] for each in every) or "none"
            raise ClientError(f"“{self.name}” has no folder {text!r}. It has: {known}.")
        return f"{self._route}/folders/{fitting[0]['id']}"

    def _new(self, kind: type[_Made], options: Item, **fields: Any) -> _Made:
        body = {**options, **without_none(fields), "collection_id": self.id}
        return kind._create(self._transport, body)


def _entries(names: Iterable[str] | Mapping[str, str | None], plural: str) -> list[Item]:
    if isinstance(names, str):
        raise TypeError(f"Give the {plural} as a list of names, such as [{names!r}].")
    texts = names if isinstance(names, Mapping) else {}
    return [{"name": each, "text": texts.get(each)} for each in names]
