"""The page routes that every kind of subject has."""

from types import ModuleType
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile
from pydantic import create_model

from morelike.errors import Conflict
from morelike.exchange.models import saved_models
from morelike.kinds.registry import KINDS, MODELS
from morelike.library import albums
from morelike.library.filters import Filters, facets
from morelike.names import folded, printable_name, unused_name, with_determiner
from morelike.selection.resolving import resolve, sieve
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection
from morelike.teaching import editing
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheSnapshot, in_path
from morelike.web.downloads import content_and_name
from morelike.web.filtering import FilterForm
from morelike.web.pages import taught_lists
from morelike.web.pages.last_step import recap
from morelike.web.pages.lost_vectors import page_if_lost
from morelike.web.pages.workspace import TILES, Screen
from morelike.web.schemas import FormText, Id
from morelike.web.templating import go_to, reload, render

router = APIRouter()


def add_shared_routes(
    router: APIRouter, kind: type[AnySubject], Action: type[Screen], shown: ModuleType
) -> None:
    """`shown` has `Tabs`, and the functions `workspace` and `tiles` that fill the templates."""
    one = f"/{kind.kind}s/{{id}}"
    TheSubject: Any = Annotated[kind, in_path(kind, "id")]
    TheTabs: Any = Annotated[shown.Tabs, Depends()]
    TheAction: Any = Annotated[Action, Form()]
    table = create_model("TableForm", __base__=KINDS[kind.kind].table, file=(UploadFile, ...))
    TheTable: Any = Annotated[table, Form()]

    @router.get(one)
    def page(subject: TheSubject, view: TheTabs) -> Response:
        if lost := page_if_lost([subject]):
            return lost
        values = shown.workspace(subject, view)
        return render(f"{kind.kind}.html", **values, recap=recap([subject]))

    @router.get(f"{one}/tiles")
    def more_tiles(subject: TheSubject, view: TheTabs, offset: Id) -> Response:
        return render(f"parts/{kind.kind}_tiles.html", **shown.tiles(subject, view, TILES, offset))

    @router.post(f"{one}/rename")
    def rename(request: Request, subject: TheSubject, name: FormText = "") -> Response:
        refuse_taken_name(kind, subject.snapshot, subject.collection.id, name, subject.id)
        editing.change(subject, {"name": name})
        return go_to(request, subject.path)

    @router.post(f"{one}/remove")
    def remove(request: Request, subject: TheSubject) -> Response:
        editing.remove(subject)
        return go_to(request, f"/collections/{subject.collection_id}")

    @router.get(f"{one}/filters")
    def filter_form(subject: TheSubject) -> Response:
        db, collection_id = subject.snapshot.db, subject.collection_id
        snapshot, filters = subject.snapshot, subject.settings.filters
        values = {
            "facets": facets(db, sieve(snapshot, collection_id, Filters())),
            "lists": taught_lists.offered(snapshot, collection_id, filters, subject),
            "albums": albums.recent(db, collection_id)[1],
        }
        return render("parts/subject_filters.html", subject=subject, **values)

    @router.get(f"{one}/lists")
    def lists(subject: TheSubject) -> Response:
        found = [taught_lists.named(subject.snapshot, part) for part in subject.parts]
        return render("parts/subject_lists.html", subject=subject, lists=found)

    @router.post(f"{one}/filters")
    def set_filters(subject: TheSubject, form: Annotated[FilterForm, Form()]) -> Response:
        editing.change(subject, {"filters": form.filters()})
        return reload()

    if check := KINDS[kind.kind].check:

        @router.post(f"{one}/check")
        def start_check(request: Request, subject: TheSubject) -> Response:
            check(subject).begin()
            return go_to(request, f"{subject.path}?mode=check")

    @router.post(f"{one}/import")
    def import_table(subject: TheSubject, table: TheTable) -> Response:
        outcome = table.into(subject, *content_and_name(table.file))
        response = render("parts/imported.html", outcome=outcome)
        response.headers["HX-Trigger"] = "imported"  # The page then brings itself up to date.
        return response

    @router.post(f"{one}/{{verb}}")  # Last, since it would take any other route's word for a verb.
    def act(subject: TheSubject, verb: str, view: TheTabs, action: TheAction) -> Response:
        """The reply is the whole workspace, which the page morphs in."""
        action.perform(verb, subject)
        with subject.afresh() as current:
            values = shown.workspace(current, action.view_after(view), action.keep, action.in_sight)
            values |= {"recap": recap([current], action.remark), "marks": action.marks}
            return render(f"parts/{kind.kind}_workspace.html", **values)


def start(
    request: Request,
    snapshot: Snapshot,
    kind: type[AnySubject],
    collection_id: int,
    changes: Changes,
) -> Response:
    """Make a subject, and go to its page."""
    refuse_start(snapshot, kind, collection_id, changes)
    return go_to(request, editing.create(snapshot, kind, collection_id, changes).path)


def refuse_start(
    snapshot: Snapshot, kind: type[AnySubject], collection_id: int, changes: Changes
) -> None:
    """A name that is taken, or filters that leave nothing to ask about."""
    refuse_taken_name(kind, snapshot, collection_id, changes["name"])
    selection = Selection(collection_id=collection_id, filters=changes["filters"])
    if selection.filters.without_album().stored() and not resolve(snapshot, selection).ids:
        raise Conflict("No picture meets the filters. Remove one.")


def made_up_name(kind: type[AnySubject], snapshot: Snapshot, collection_id: int, name: str) -> str:
    """A name that the user did not type is numbered if it is taken, and never refused."""
    others = kind.recent(snapshot, collection_id)[1]
    return unused_name(printable_name(name), (each.title for each in others))


def refuse_taken_name(
    kind: type[AnySubject], snapshot: Snapshot, collection_id: int, name: str, own_id: int = 0
) -> None:
    """People tell subjects apart by name. Programs use ids, so the API lets a name repeat."""
    for other in kind.recent(snapshot, collection_id, look_ups=False)[1]:
        taken = other.settings.name
        if taken and other.id != own_id and folded(taken) == folded(name):
            raise Conflict(
                f"This collection has {with_determiner(kind.noun, 'a')} named “{taken}” already. "
                "Choose another name."
            )


@router.post("/collections/{collection_id}/models")
def open_model(
    request: Request, collection_id: int, file: UploadFile, snapshot: TheSnapshot
) -> Response:
    model = MODELS.read(*content_and_name(file))
    return go_to(request, saved_models.load(snapshot, collection_id, model)[0].path)
