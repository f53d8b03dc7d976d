"""What a benchmark is, and the options that several share.

A benchmark is a dataclass. Its fields are its command's options, and its docstring is the help.
For a new kind of subject, write a `loop.User` and a `Simulation`, and name it in cli/bench.py.
"""

import os
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from typing import Annotated

from typer import Option

from morelike.bench import curves
from morelike.bench.data import Labelled, Source
from morelike.bench.processes import Groups, Progress, simulate_all
from morelike.bench.report import Output, Report
from morelike.errors import UserError
from morelike.settings import Settings

_JOBS = min(os.cpu_count() or 1, 8)

Methods = Annotated[
    list[str], Option(help="SELECTOR, LEARNER/SELECTOR or your module:function. Repeatable.")
]
Answers = Annotated[int, Option(min=1, max=10_000, help="How many each simulated user gives.")]
AtOnce = Annotated[int, Option(min=1, max=100, help="How many of a batch are answered together.")]
Wrong = Annotated[float, Option(min=0, max=1, help="The chance of each answer being wrong.")]
Trials = Annotated[int, Option(min=1, max=10_000, help="For scales, of each attribute.")]
Seed = Annotated[int, Option(min=0, max=2**32)]
Jobs = Annotated[int, Option(min=1, max=256, help="Processes. They do not change the figures.")]


class Benchmark(ABC):
    def check(self) -> None:  # noqa: B027
        """Raises UserError for bad options, before any picture is encoded."""

    def source(self, settings: Settings, given: Source) -> Source:
        return given

    @abstractmethod
    def run(self, data: Labelled, progress: Progress) -> Output: ...


@dataclass(frozen=True)
class Plan:
    title: str
    groups: Groups
    columns: list[tuple[str, int]]  # As in a Report.
    facts: dict[str, object] = field(default_factory=dict)  # They are stored beside the options.
    by_round: bool = False


@dataclass(frozen=True)
class Simulation(Benchmark):
    """A benchmark that compares groups of simulated users."""

    jobs: Jobs = _JOBS

    @abstractmethod
    def plan(self, data: Labelled) -> Plan: ...

    def run(self, data: Labelled, progress: Progress) -> Output:
        """A fault or Ctrl-C leaves the groups that were finished."""
        plan, series, cut_short_by = self.plan(data), [], None
        try:
            for each in simulate_all(plan.groups, data, self.jobs, progress):
                series.append(each)
        except (UserError, KeyboardInterrupt) as error:
            if not series:
                raise
            cut_short_by = error
        report = Report(plan.title, asdict(self) | plan.facts, series, plan.columns, plan.by_round)
        return Output(report.as_json(), report.as_table(), curves.draw(report), cut_short_by)
