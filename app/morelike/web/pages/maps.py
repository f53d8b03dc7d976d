"""The map of a list, and what can be done with the pictures that are selected on it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import JSONResponse

from morelike.errors import check_choice
from morelike.kinds.registry import KINDS, opened
from morelike.library import images
from morelike.library.tables import Album
from morelike.selection.mapping import map_of
from morelike.storage.database import fetch
from morelike.teaching import editing
from morelike.web.context import TheLibrary, TheSnapshot
from morelike.web.filtering import as_query
from morelike.web.pages import map_colours, taught_lists
from morelike.web.pages.albums import Ticked
from morelike.web.pages.browsing import ThePlace
from morelike.web.pages.colleagues import Kind
from morelike.web.pages.last_step import recap
from morelike.web.schemas import Id
from morelike.web.templating import go_to, render

router = APIRouter()


class Answering(Ticked):
    choice: str


@router.get("/collections/{collection_id}/map")
def map_page(place: ThePlace, snapshot: TheSnapshot, colour: str = "folder") -> Response:
    """It comes at once, and then waits for its places."""
    collection, album_id = snapshot.collection(place.collection_id), place.filters.album_id
    place.sieve(snapshot)  # Raises if the filters name no list.
    subjects = map_colours.subjects_offered(snapshot, collection.id, colour)
    colours = map_colours.choices(snapshot, subjects)
    colour = colour if colour in colours else "folder"  # Its subject may have been removed.
    return render(
        "map.html",
        collection=collection,
        album=album_id and fetch(snapshot.db, Album, album_id),
        place=place,
        among=taught_lists.in_use(snapshot, place.filters),
        colours=colours,
        colour=colour,
        subjects=[subject for subject in subjects if subject.choices_for_many],
        most_in_query=snapshot.library.settings.max_query_pictures,
    )


@router.get("/map/{kind}s/{id}")
def map_of_subject(request: Request, kind: Kind, id: Id, library: TheLibrary) -> Response:
    """Of the pictures that it works on, in its own colours."""
    with opened(library, KINDS[kind].subject, id) as subject:
        filters = subject.settings.filters
        if subject.settings.source:
            filters = filters.model_copy(update={"among": map_colours.whole_list(subject).address})
        query = as_query(filters, colour=map_colours.usual_for(subject))
        return go_to(request, f"/collections/{subject.collection_id}/map{query}")


@router.get("/collections/{collection_id}/map/places")
def places(place: ThePlace, snapshot: TheSnapshot) -> Response:
    return JSONResponse(vars(map_of(snapshot, place.selection)))


@router.get("/collections/{collection_id}/map/colours")
def colours(place: ThePlace, snapshot: TheSnapshot, colour: str) -> Response:
    subjects = map_colours.subjects_offered(snapshot, place.collection_id, colour)
    choices = map_colours.choices(snapshot, subjects)
    chosen = choices[check_choice("colouring", colour, choices)]
    return JSONResponse(vars(chosen.colouring(place.sieve(snapshot))))


@router.post("/collections/{collection_id}/map/tiles")
def selected_tiles(
    collection_id: Id, form: Annotated[Ticked, Form()], snapshot: TheSnapshot
) -> Response:
    return render(
        "parts/map_tiles.html", images=images.with_ids(snapshot.db, collection_id, form.ids)
    )


@router.post("/map/{kind}s/{id}/answer")
def answer(kind: Kind, id: Id, library: TheLibrary, form: Annotated[Answering, Form()]) -> Response:
    with opened(library, KINDS[kind].subject, id) as subject:
        choice = check_choice("answer", form.choice, subject.choices_for_many)
        own = subject.askable({(id, id) for id in form.ids})
        ids = [id for id in dict.fromkeys(form.ids) if (id, id) in own]
        editing.decide(subject, subject.answers_for_many(ids, choice))
        with subject.afresh() as current:
            changed = current.history.last_id != subject.history.last_id
        left_out = len(set(form.ids)) - len(ids)
        return render(
            "parts/map_answered.html",
            subject=subject,
            choice=choice,
            answered=len(ids),
            left_out=left_out,
            changed=changed,
        )


@router.post("/map/{kind}s/{id}/undo")
def undo(kind: Kind, id: Id, library: TheLibrary) -> Response:
    with opened(library, KINDS[kind].subject, id) as subject:
        editing.undo(subject)
        with subject.afresh() as current:
            response = render("parts/notice.html", message=recap([current]).sentence or "")
    response.headers["HX-Trigger"] = "answered"  # The page then renews its colours.
    return response
