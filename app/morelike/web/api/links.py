"""REST routes of answer links and agreement."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from morelike.collections.filters import Words
from morelike.storage.database import Moment
from morelike.teaching.kinds import KINDS, opened, reading
from morelike.teaching.subject import AnySubject
from morelike.teaching.team import links
from morelike.teaching.team.agreement import Agreement, agreement
from morelike.teaching.team.tables import Link
from morelike.web.context import TheLibrary
from morelike.web.prefix import prefixed
from morelike.web.shapes import Body, Listing, Stretch, Text

router = APIRouter(tags=["colleagues"])


class NewLink(Body):
    name: Text = Field(description="The annotator of its answers")
    instructions: Words = links.Terms.instructions
    questions: int = Field(links.Terms.questions, ge=1, le=links.MOST_QUESTIONS)
    overlap: float = Field(
        links.Terms.overlap, ge=0, le=1, description="The share that someone else gets too"
    )


class LinkReply(BaseModel):
    id: int
    session_id: int | None
    attribute_id: int | None
    name: str
    instructions: str
    questions: int
    overlap: float
    url: str | None = Field(description="A path on this server. Null once it is revoked")
    revoked: bool
    created_at: Moment


def describe_link(subject: AnySubject, link: Link) -> LinkReply:
    ids = {f"{kind}_id": subject.id if kind == subject.kind else None for kind in KINDS}
    url = None if link.revoked else prefixed(f"/answer/{link.secret}")
    return LinkReply.model_validate(link.values() | ids | {"url": url})


def _add_routes(name: str, kind: type[AnySubject]) -> None:
    @router.post(f"/{name}s/{{id}}/links", status_code=201, name=f"make_link_to_{name}")
    def make(id: int, body: NewLink, library: TheLibrary) -> LinkReply:
        """Whoever has the link can answer its questions, and do nothing else."""
        with opened(library, kind, id) as subject:
            return describe_link(subject, links.make(subject, links.Terms(**body.model_dump())))

    @router.get(f"/{name}s/{{id}}/links", name=f"list_links_to_{name}")
    def listed(id: int, library: TheLibrary, stretch: Stretch) -> Listing[LinkReply]:
        with opened(library, kind, id) as subject:
            return stretch.of(links.listed(subject), lambda link: describe_link(subject, link))

    @router.get(f"/{name}s/{{id}}/agreement", name=f"get_agreement_on_{name}")
    def agreed(id: int, library: TheLibrary) -> Agreement:
        with opened(library, kind, id) as subject:
            return agreement(subject.shapes[0].among(subject.answers))


for _name, _kind in KINDS.items():
    _add_routes(_name, _kind)


@router.delete("/links/{link_id}", status_code=204)
def revoke_link(link_id: int, library: TheLibrary) -> None:
    """Its answers stay."""
    with reading(library) as snapshot:
        links.revoke(snapshot, link_id)
