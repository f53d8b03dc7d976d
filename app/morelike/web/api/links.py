"""REST routes of answer links and agreement."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from morelike.collections.filters import Words
from morelike.storage.database import Moment
from morelike.teaching.kinds import KINDS
from morelike.teaching.subject import AnySubject
from morelike.teaching.team import asking, links
from morelike.teaching.team.agreement import Agreement, agreement
from morelike.teaching.team.tables import Link
from morelike.web import public_address
from morelike.web.context import TheSnapshot, in_path
from morelike.web.prefix import prefixed
from morelike.web.shapes import Body, Listing, Stretch, Text

router = APIRouter(tags=["colleagues"])
_KEY_LOST = (
    "This link still works, but cannot be shown again: the data folder has lost the file link-key "
    "that it was made with. Put that back from a backup, or revoke the link and make a new one."
)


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
    classifier_id: int | None
    name: str
    instructions: str
    questions: int
    overlap: float
    url: str | None = Field(description="A path on this server. Null once it is revoked")
    public_url: str | None = Field(description="The whole address, if MORELIKE_PUBLIC_URL is set")
    warning: str | None = Field(description="Why a live link cannot be passed on as it is")
    answered: int = Field(description="How many of its questions have been answered or skipped")
    revoked: bool
    created_at: Moment


def describe_link(request: Request, subject: AnySubject, link: Link) -> LinkReply:
    ids = {f"{kind}_id": subject.id if kind == subject.kind else None for kind in KINDS}
    settings, url, warning = subject.snapshot.library.settings, None, None
    if not link.revoked:
        secret = links.secret_of(subject, link)
        url = secret and prefixed(f"/answer/{secret}")
        warning = public_address.warning(request, settings) if url else _KEY_LOST
    derived = {
        "url": url,
        "public_url": url and settings.public_url and settings.public_url + url,
        "warning": warning,
        "answered": asking.answered_by(subject, link),
    }
    return LinkReply.model_validate(link.values() | ids | derived)


def _add_routes(name: str, kind: type[AnySubject]) -> None:
    TheSubject: Any = Annotated[kind, in_path(kind, "id")]

    @router.post(f"/{name}s/{{id}}/links", status_code=201, name=f"make_link_to_{name}")
    def make(request: Request, subject: TheSubject, body: NewLink) -> LinkReply:
        """Whoever has the link can answer its questions, and do nothing else."""
        link = links.make(subject, links.Terms(**body.model_dump()))
        return describe_link(request, subject, link)

    @router.get(f"/{name}s/{{id}}/links", name=f"list_links_to_{name}")
    def listed(request: Request, subject: TheSubject, stretch: Stretch) -> Listing[LinkReply]:
        return stretch.of(links.listed(subject), partial(describe_link, request, subject))

    @router.get(f"/{name}s/{{id}}/agreement", name=f"get_agreement_on_{name}")
    def agreed(subject: TheSubject) -> Agreement:
        return agreement(subject.shapes[0].among(subject.answers))


for _name, _kind in KINDS.items():
    _add_routes(_name, _kind)


@router.delete("/links/{link_id}", status_code=204)
def revoke_link(link_id: int, snapshot: TheSnapshot) -> None:
    """Its answers stay."""
    links.revoke(snapshot, link_id)
