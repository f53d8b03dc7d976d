"""REST routes of answer links and agreement."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from morelike.collections.filters import Words
from morelike.teaching.team import links
from morelike.teaching.team.agreement import Agreement, agreement
from morelike.teaching.team.subjects import Kind, subject_named
from morelike.teaching.team.tables import Link
from morelike.web.context import TheLibrary
from morelike.web.prefix import prefixed
from morelike.web.shapes import Body, Listing, Moment, Stretch, Text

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


def describe_link(link: Link) -> LinkReply:
    return LinkReply(
        url=None if link.revoked else prefixed(f"/answer/{link.secret}"), **link.values()
    )


def _add_routes(kind: Kind) -> None:
    @router.post(f"/{kind}/{{id}}/links", status_code=201, name=f"make_link_to_{kind[:-1]}")
    def make(id: int, body: NewLink, library: TheLibrary) -> LinkReply:
        """Whoever has the link can answer its questions, and do nothing else."""
        return describe_link(links.make(library, kind, id, links.Terms(**body.model_dump())))

    @router.get(f"/{kind}/{{id}}/links", name=f"list_links_to_{kind[:-1]}")
    def listed(id: int, library: TheLibrary, stretch: Stretch) -> Listing[LinkReply]:
        found = links.listed(library, kind, id)
        return Listing(total=len(found), items=[*map(describe_link, stretch.of(found))])

    @router.get(f"/{kind}/{{id}}/agreement", name=f"get_agreement_on_{kind[:-1]}")
    def agreed(id: int, library: TheLibrary) -> Agreement:
        return agreement(subject_named(library, kind, id).votes())


_add_routes("sessions")
_add_routes("attributes")


@router.delete("/links/{link_id}", status_code=204)
def revoke_link(link_id: int, library: TheLibrary) -> None:
    """Its answers stay."""
    links.revoke(library, link_id)
