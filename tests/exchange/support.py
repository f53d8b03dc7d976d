"""Tables and files of vectors, as other programs write them."""

import io
import tracemalloc
from contextlib import contextmanager

import openpyxl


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
