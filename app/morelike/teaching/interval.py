"""A figure that is estimated from a sample, as checks report it."""

from pydantic import BaseModel


class Interval(BaseModel):
    """`low` to `high` is a 90% interval."""

    low: float
    likely: float
    high: float
