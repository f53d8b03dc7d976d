import numpy as np
import pytest

from morelike.bench import data
from morelike.errors import UserError
from morelike.indexing.indexer import Indexer
from tests.exchange.support import workbook
from tests.support import put


def classes(library, *source):
    def index(library, id):
        Indexer(library, id).run()

    return data.load(library.settings, data.Source(*source), library, index).column(data.CLASS)


def test_a_workbook_of_another_machine_labels_a_folder(library, folder, tmp_path):
    put(folder, "a/1.png", 1), put(folder, "a/2.png", 2)
    book = workbook(["filepath", "Class"], ["D:\\set\\a\\1.png", 7], ["D:\\set\\a\\2.png"])
    assert classes(library, folder, put(tmp_path, "t.xlsx", book), "pixels") == ["7", ""]


def test_vectors_need_no_table_if_their_file_has_the_labels(library, tmp_path):
    np.savez(tmp_path / "v.npz", vectors=np.eye(2), **{"class": ["cat", "dog"]})
    assert classes(library, tmp_path / "v.npz") == ["cat", "dog"]


def test_vectors_with_no_labels_are_refused(library, tmp_path):
    np.save(tmp_path / "v.npy", np.eye(2))
    with pytest.raises(UserError, match="need --table"):
        classes(library, tmp_path / "v.npy")
