"""The speed of a large collection's map, against that of preparing the collection."""

from functools import partial

from morelike.bench.speed.synthetic import synthetic
from morelike.bench.speed.timing import Comparison, seconds_of
from morelike.bench.speed.workspace import Workspace


def maps(workspace: Workspace) -> list[Comparison]:
    library = workspace.library("maps")
    data = synthetic(workspace, library, size := workspace.size(100_000))
    with workspace.serving(library) as (server, _):
        workspace.say("Timing a map")
        fetch = partial(server.get, f"/collections/{data.id}/map")
        times = {f"{what} the map of {size:,}": seconds_of(fetch) for what in ("Making", "Reading")}
    return [
        Comparison(*timed, "Preparing them", data.seconds_to_prepare) for timed in times.items()
    ]
