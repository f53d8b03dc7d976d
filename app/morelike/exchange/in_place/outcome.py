"""What writing sidecars, or undoing that, reports."""

from pydantic import BaseModel, Field

from morelike.storage.database import Moment


class LeftAlone(BaseModel):
    path: str
    reason: str


class Outcome(BaseModel):
    id: int | None = Field(description="Of the writing, for an undo. Null if there is none")
    summary: str
    written: list[str] = Field(description="The sidecars that were made, changed or removed")
    left_alone: list[LeftAlone] = Field(description="The files that could not be, and why")
    notes: list[str] = []
    next_steps: dict[str, str] = Field({}, description="What makes each editor show the change")


class WritingReply(BaseModel):
    id: int
    title: str = Field(description="Of the subject or the album")
    marks: str = Field(description="The keywords and stars, in words")
    created_at: Moment
    undone: bool
