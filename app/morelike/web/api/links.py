"""REST routes of answer links, judges and their trials."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, create_model

from morelike.exchange.export import trials
from morelike.judges import asked_so_far, judges, links
from morelike.judges.tables import Link
from morelike.kinds.registry import KINDS
from morelike.library.filters import Words
from morelike.storage.database import Moment
from morelike.teaching.agreement import Agreement
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheSnapshot, in_path
from morelike.web.downloads import attachment
from morelike.web.guards import public_address
from morelike.web.prefix import prefixed
from morelike.web.schemas import Body, Listing, Stretch, Text

router = APIRouter(tags=["colleagues"])
_ASKS = "The form of its questions, such as pairs or grades"
Asks = Annotated[str | None, Query(description=f"{_ASKS}. By default, the first")]
_A_CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}
_KEY_LOST = (
    "This link still works, but cannot be shown again: the data folder has lost the file link-key "
    "that it was made with. Put that back from a backup, or revoke the link and make a new one."
)


class NewLink(Body):
    name: Text = Field(description="The annotator of its answers. An open link adds a code")
    instructions: Words = links.Terms.instructions
    questions: int | None = Field(
        None,
        ge=1,
        le=links.MOST_QUESTIONS,
        description="By default 100, or what a study's plan needs",
    )
    overlap: float = Field(
        links.Terms.overlap, ge=0, le=1, description="The share that someone else gets too"
    )
    asks: Text | None = Field(None, description=f"{_ASKS}. By default, the first")
    repeats: int = Field(
        links.Terms.repeats, ge=0, description="How many questions each judge gets a second time"
    )
    judges: int | None = Field(
        None, ge=1, le=links.MOST_JUDGES, description="Makes it an open link, for up to so many"
    )


class JudgeChange(Body):
    name: Text
    set_aside: bool


class _Link(BaseModel):
    id: int
    name: str
    instructions: str
    questions: int
    overlap: float
    asks: str
    repeats: int
    judges: int | None = Field(description="How many may join, if it is an open link")
    joined: int = Field(description="How many have")
    url: str | None = Field(description="A path on this server. Null once it is revoked")
    public_url: str | None = Field(description="The whole address, if MORELIKE_PUBLIC_URL is set")
    warning: str | None = Field(description="Why a live link cannot be passed on as it is")
    answered: int = Field(description="Its questions that were answered or skipped, by all judges")
    finished: bool = Field(description="Its one judge has nothing left, even if that is early")
    revoked: bool
    created_at: Moment


_subject_ids: dict[str, Any] = {f"{kind}_id": (int | None, ...) for kind in KINDS}
LinkReply: Any = create_model("LinkReply", __base__=_Link, **_subject_ids)


def describe_links(request: Request, subject: AnySubject, made: Sequence[Link]) -> list[LinkReply]:
    below = [link for link in links.every(subject) if link.parent_id]
    answered, joined = asked_so_far.answered(subject, [*made, *below]), Counter[int | None]()
    for link in below:
        answered[link.parent_id or 0] += answered[link.id]
        joined[link.parent_id] += 1
    return [_described(request, subject, link, answered[link.id], joined[link.id]) for link in made]


def _described(
    request: Request, subject: AnySubject, link: Link, answered: int, joined: int
) -> LinkReply:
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
        "answered": answered,
        "joined": joined,
        "finished": asked_so_far.LinkQuestions.of(subject, link).is_finished,
    }
    return LinkReply.model_validate(link.values() | ids | derived)


def _add_routes(name: str, kind: type[AnySubject]) -> None:
    TheSubject: Any = Annotated[kind, in_path(kind, "id")]

    @router.post(f"/{name}s/{{id}}/links", status_code=201, name=f"make_link_to_{name}")
    def make(request: Request, subject: TheSubject, body: NewLink) -> LinkReply:
        """Whoever has the link can answer its questions, and do nothing else."""
        questions = body.questions or links.usual_questions(subject, body.judges)
        link = links.make(
            subject, links.Terms(**body.model_dump(exclude={"questions"}), questions=questions)
        )
        return describe_links(request, subject, [link])[0]

    @router.get(f"/{name}s/{{id}}/links", name=f"list_links_to_{name}")
    def listed(request: Request, subject: TheSubject, stretch: Stretch) -> Listing[LinkReply]:
        made = links.listed(subject)
        return Listing(
            total=len(made), items=describe_links(request, subject, stretch.part_of(made))
        )

    @router.get(f"/{name}s/{{id}}/agreement", name=f"get_agreement_on_{name}")
    def agreed(subject: TheSubject, asks: Asks = None) -> Agreement:
        """Among the judges who are not set aside."""
        return subject.agreement(subject.shape_named(asks))

    @router.get(f"/{name}s/{{id}}/judges", name=f"list_judges_of_{name}")
    def list_judges(
        subject: TheSubject, stretch: Stretch, asks: Asks = None
    ) -> Listing[judges.Judge]:
        """Those who agree least with the rest come last."""
        return stretch.of(judges.judges_of(subject, subject.shape_named(asks)), lambda each: each)

    @router.patch(f"/{name}s/{{id}}/judges", status_code=204, name=f"change_judge_of_{name}")
    def change_judge(subject: TheSubject, body: JudgeChange) -> None:
        """Set a judge aside, with their later votes too, or bring them back. It can be undone."""
        judges.set_judge_aside(subject, body.name, set_aside=body.set_aside)

    @router.get(
        f"/{name}s/{{id}}/trials",
        name=f"export_trials_of_{name}",
        response_class=Response,
        responses=_A_CSV,
    )
    def export_trials(request: Request, subject: TheSubject, asks: Asks = None) -> Response:
        """A CSV with a line for each answer, repeats and votes that are set aside included."""
        return attachment(request, trials.download(subject, subject.shape_named(asks)))


for _name, _kind in KINDS.items():
    _add_routes(_name, _kind.subject)


@router.delete("/links/{link_id}", status_code=204)
def revoke_link(link_id: int, snapshot: TheSnapshot) -> None:
    """Its answers stay."""
    links.revoke(snapshot, link_id)
