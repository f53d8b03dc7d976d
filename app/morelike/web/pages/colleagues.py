"""The owner's page of links and judges."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, Field

from morelike.judges import judges, links
from morelike.kinds.registry import KINDS, opened
from morelike.library.filters import Words
from morelike.web.api.links import describe_links
from morelike.web.context import TheLibrary, TheSnapshot
from morelike.web.guards import public_address
from morelike.web.schemas import FormText
from morelike.web.templating import go_to, reload, render

router = APIRouter()
Kind: Any = Literal[tuple(KINDS)]


class LinkForm(BaseModel):
    name: str = ""
    instructions: Words = ""
    questions: int
    overlap: float = Field(ge=0, le=100)
    asks: str | None = None
    repeats: int = 0
    serves: Literal["one", "many"] = "one"
    judges: int = 0

    def terms(self) -> links.Terms:
        judges = self.judges if self.serves == "many" else None
        given = self.model_dump(exclude={"serves", "overlap", "judges"})
        return links.Terms(**given, overlap=self.overlap / 100, judges=judges)


@router.get("/colleagues/{kind}s/{id}")
def colleagues_page(request: Request, kind: Kind, id: int, library: TheLibrary) -> Response:
    with opened(library, KINDS[kind].subject, id) as subject:
        panels = [(shape, judges.judges_of(subject, shape)) for shape in subject.shapes]
        return render(
            "colleagues.html",
            path=subject.path,
            title=subject.title,
            collection=subject.collection,
            links=describe_links(request, subject, links.listed(subject)),
            shapes=subject.shapes,
            panels=[(s, found, subject.agreement(s)) for s, found in panels if found],
            defaults=links.Terms,
            questions=links.usual_questions(subject, 1),
            has_plan=subject.planned_questions(1) is not None,
            most_judges=links.MOST_JUDGES,
            warning=public_address.warning(request, library.settings),
        )


@router.get("/colleagues/{kind}s/{id}/questions")
def planned_questions(
    kind: Kind, id: int, library: TheLibrary, judges: Annotated[int, Query(ge=1)]
) -> int:
    with opened(library, KINDS[kind].subject, id) as subject:
        return links.usual_questions(subject, judges)


@router.post("/colleagues/{kind}s/{id}")
def make_link(
    request: Request, kind: Kind, id: int, library: TheLibrary, form: Annotated[LinkForm, Form()]
) -> Response:
    with opened(library, KINDS[kind].subject, id) as subject:
        links.make(subject, form.terms())
    return go_to(request, f"/colleagues{subject.path}")


@router.post("/colleagues/{kind}s/{id}/judges")
def vet_judge(
    kind: Kind,
    id: int,
    library: TheLibrary,
    set_aside: Annotated[bool, Form()],
    name: FormText = "",
) -> Response:
    with opened(library, KINDS[kind].subject, id) as subject:
        judges.set_judge_aside(subject, name, set_aside=set_aside)
    return reload()


@router.post("/links/{link_id}/revoke")
def revoke_link(request: Request, link_id: int, snapshot: TheSnapshot) -> Response:
    return go_to(request, f"/colleagues{links.revoke(snapshot, link_id).path}")
