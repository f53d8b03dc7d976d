"""What the pages that ask questions have in common."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel

from morelike.errors import check_choice
from morelike.teaching.subject import AnySubject, Changes
from morelike.web.replies import describe_progress, reads_words
from morelike.web.shapes import LONGEST_LIST, Id

TILES = 60

# A page's one choice of method. Each has its words, its learner and its selector.
Methods = Mapping[str, tuple[str, str, str]]


@dataclass(frozen=True)
class Address:
    """A page's state, which its address holds."""

    def query(self, **changes: Any) -> str:
        return "?" + urlencode(asdict(replace(self, **changes)))


class Screen(BaseModel):
    """What every action sends."""

    shown: Id = 0
    method: str = ""

    @property
    def tiles(self) -> int:
        """As many as have been scrolled into the page, so that the reply does not cut them."""
        return min(self.shown, LONGEST_LIST)


def common_values(subject: AnySubject, methods: Methods) -> dict[str, Any]:
    chosen = (subject.settings.learner, subject.settings.selector)
    return {
        "collection": subject.collection,
        "progress": describe_progress(subject.collection),
        "reads_words": reads_words(subject.collection),
        "methods": methods,
        "method": next((key for key, method in methods.items() if method[1:] == chosen), None),
    }


def settings_of(method: str, methods: Methods) -> Changes:
    _, learner, selector = methods[check_choice("method", method, methods)]
    return {"learner": learner, "selector": selector}
