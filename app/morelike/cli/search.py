"""morelike search"""

import json
from pathlib import Path
from typing import Annotated

from PIL.Image import Image
from typer import Argument, Option

from morelike.cli.options import DataDir, Json, open_library
from morelike.cli.output import say
from morelike.errors import UserError, explain
from morelike.kinds.registry import reading
from morelike.kinds.sessions.negation import read_words
from morelike.kinds.sessions.search import Search
from morelike.library import lookup
from morelike.media import decoding
from morelike.names import printable
from morelike.teaching.listing import View, listed
from morelike.web.replies import describe_results
from morelike.web.schemas import LONGEST_LIST


def search(
    collection: Annotated[str, Argument(help="The collection's name.")],
    image: Annotated[Path | None, Option(help="Find pictures like this file.")] = None,
    text: Annotated[str | None, Option(help="Find pictures of these words.")] = None,
    not_text: Annotated[str | None, Option(help="But not pictures of these words.")] = None,
    limit: Annotated[int, Option(min=0, max=LONGEST_LIST, help="How many to print.")] = 100,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Search a collection once, with no feedback."""
    text = (text or "").strip()
    if bool(image) == bool(text):
        raise UserError("Give either --image FILE or --text WORDS.")
    library = open_library(data_dir)
    with reading(library) as snapshot:
        found = lookup.named(snapshot.db, collection)
        picture = _read(image, library.settings.max_megapixels) if image else None
        lookup.require_pictures(found)
        words = read_words(library, found, text, (not_text or "").strip())
        once = Search(
            snapshot=snapshot,
            collection=found,
            whole=snapshot.catalog(found),
            exact=True,
            words=words.vector if words else None,
            query_vectors=[library.encoder_for_query(found).encode(picture)] if picture else [],
        )
        results = describe_results(listed(once, View(), limit))
    if words and words.cut:
        say("The text is longer than the model reads, so only its start was used.")
    if found.state != "ready":
        say(f"“{found.name}” is not fully indexed, so some pictures may be left out.")
    if as_json:
        print(json.dumps(results.model_dump(mode="json")))
        return
    for result in results.items:
        print(f"{result.score:7.3f}  {printable(result.path)}")


def _read(path: Path, max_megapixels: float) -> Image:
    try:
        with path.open("rb") as file:
            return decoding.decode(file, max_megapixels).picture
    except OSError as error:
        raise UserError(f"{path} cannot be read ({explain(error)}). Check its path.") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
