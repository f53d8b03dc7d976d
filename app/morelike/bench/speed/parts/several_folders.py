"""The speed of a step in a collection of five folders, against the same pictures in one."""

import statistics

import sqlalchemy as sa

from morelike.bench.speed.parts.steps import answer_steps
from morelike.bench.speed.synthetic import Synthetic, synthetic
from morelike.bench.speed.timing import Comparison
from morelike.bench.speed.workspace import Workspace
from morelike.library.folder import Folder
from morelike.library.library import Library
from morelike.library.tables import Collection, Image
from morelike.names import escape

_FOLDERS = 5
_SEARCHES = 6
_ANSWERS = 20
_TIMED = 10  # The last steps of each search.


def several_folders(workspace: Workspace) -> list[Comparison]:
    library, size = workspace.library("folders"), workspace.size(100_000)
    both = [synthetic(workspace, library, size, name) for name in ("one", "five")]
    firsts = [_spread(library, *each) for each in zip(both, (1, _FOLDERS), strict=True)]
    taken: tuple[list[float], list[float]] = ([], [])
    with workspace.serving(library) as (server, _):
        workspace.say("Timing steps in one folder and in several")
        for index in range(_SEARCHES):  # They take turns, so that a busy moment slows both.
            for which in (index % 2, 1 - index % 2):
                data, query = both[which], {"image_ids": [firsts[which] + index]}
                body = {"collection_id": data.id, "query": query, "seed": index}
                session, wanted = server.post("/sessions", body)["id"], int(data.classes[index])
                steps = answer_steps(server, data, session, wanted.__eq__, _ANSWERS)
                taken[which].extend(steps[-_TIMED:])
    one, several = map(statistics.median, taken)
    return [Comparison(f"A step at {size:,}, in {_FOLDERS} folders", several, "In one", one)]


def _spread(library: Library, data: Synthetic, number: int) -> int:
    """Deal its images to that many folders, and return the first one's id. A step opens no file."""
    names = ["", *(f"folder {at}" for at in range(2, number + 1))]
    places = [escape(library.settings.data_dir / str(at)) for at in range(number)]
    folders = [Folder(places[at], name, at + 1) for at, name in enumerate(names)]
    with library.database.write() as db:
        db.get_one(Collection, data.id).folders = folders
        ours = sa.select(Image.id, Image.path).filter_by(collection_id=data.id).order_by(Image.id)
        images = db.execute(ours).all()
        paths = [{"id": id, "path": folders[id % number].prefix + path} for id, path in images]
        db.execute(sa.update(Image), paths)
    return images[0].id
