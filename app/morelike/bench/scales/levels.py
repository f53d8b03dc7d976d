"""What the benchmarks of scales share: each picture's true level on each attribute."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from typer import Option

from morelike.bench.benchmark import Seed, Simulation, Trials
from morelike.bench.data import CLASS, Labelled
from morelike.errors import UserError
from morelike.exchange.tables.spreadsheet import read_table

Levels = dict[int, float]  # By image id.
Noise = Annotated[
    float, Option(min=0, max=100, help="The judge's, in standard deviations of the levels.")
]


@dataclass(frozen=True)
class OnScales(Simulation):
    levels: Annotated[
        Path | None, Option(help="A CSV of each class's level on each attribute.")
    ] = None
    column: Annotated[list[str], Option(help="An attribute. Repeatable.")] = field(
        default_factory=list
    )
    trials: Trials = 10
    seed: Seed = 0

    def scales(self, data: Labelled) -> dict[str, Levels]:
        return true_levels(data, self.levels, self.column)

    def turns(self, scales: dict[str, Levels]) -> list[tuple[int, str]]:
        """A seed and an attribute for each user. The attributes take turns."""
        return list(enumerate([*scales] * self.trials, self.seed))


def true_levels(data: Labelled, table: Path | None, columns: list[str]) -> dict[str, Levels]:
    """From a table with a row for each class, or from columns of the pictures' own table."""
    if table is None:
        cells = {name.lower(): data.column(name) for name in columns or [CLASS]}
    else:
        records = read_table(table, CLASS, data.encoding)
        rows = {record.cells[CLASS]: record.cells for record in records}
        if unknown := sorted(set(data.column(CLASS)) - set(rows)):
            raise UserError(f"{table} has no row for the class {unknown[0]!r}. Add one.")
        known = [name for name in next(iter(rows.values())) if name != CLASS]
        names = [name.lower() for name in columns] or known
        if not names or not set(names) <= set(known):
            raise UserError(f"{table} has the attributes {known}. Name some of those.")
        cells = {name: [rows[value][name] for value in data.column(CLASS)] for name in names}
    return {
        name: {id: _number(name, cell) for id, cell in zip(data.ids.tolist(), column, strict=True)}
        for name, column in cells.items()
    }


def _number(attribute: str, cell: str) -> float:
    try:
        if math.isfinite(level := float(cell)):
            return level
    except ValueError:
        pass
    raise UserError(
        f"The level {cell!r} of “{attribute}” is not a number such as 2 or 0.5. "
        "Mend it, or name the levels with --levels or --column."
    )
