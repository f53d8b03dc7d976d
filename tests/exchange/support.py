"""Tables and files of vectors, as other programs write them."""

import io
import tracemalloc
from contextlib import contextmanager

import openpyxl

from tests.kinds.classifiers.support import classifier, give


def workbook(*lines, hidden=(), **more_sheets):
    """An .xlsx file. Its last sheet has `lines`."""
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, own in {**more_sheets, "Answers": lines}.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for line in own:
            sheet.append(line)
    book.active = len(more_sheets)
    book.save(content)
    return content.getvalue()


def labels_of(api, session):
    paths = {image["id"]: image["path"] for image in api.images(api.get(session)["collection_id"])}
    return {paths[each["image_id"]]: each["relevant"] for each in api.items(f"{session}/labels")}


@contextmanager
def within_megabytes(megabytes):
    """Of Python's and NumPy's memory, in all threads."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()


def sorted_by(api, collection, truth):
    """The route of a new classifier, in which `truth` has given each image its class."""
    given = {image["id"]: truth(image) for image in api.images(collection)}
    route = classifier(api, collection, sorted(set(given.values()) - {"none of these"}))
    give(api, route, given)
    return route


# Each class's name, and the name of its folder.
AWKWARD_CLASSES = {
    "a/b": "a_b (3)",
    "a_b": "a_b",
    "A\\B": "A_B (2)",
    "..": "_",
    "CON": "CON_",
    "train": "Train",
    "dev:kit.": "Dev_kit_",
    "__init__": "_init__",
    "#recycle": "#recycle",
    "morelike.csv": "morelike (2).csv",
    "é" * 200: "é" * 120,
}
