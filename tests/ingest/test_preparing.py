"""A collection is prepared again when its vectors change, and only then."""

import os
import shutil

import pytest

from tests.support import index, put

CHANGES = {
    "touched": (lambda file: os.utime(file, (1, 1)), False),
    "renamed": (lambda file: file.rename(file.with_name("other.png")), False),
    "copied": (lambda file: shutil.copy(file, file.with_name("other.png")), False),
    "edited": (lambda file: put(file.parent, file.name, 99), True),
    "deleted": (lambda file: file.unlink(), True),
}


@pytest.mark.parametrize(("change", "prepares"), CHANGES.values(), ids=CHANGES)
def test_only_a_change_of_the_vectors_prepares_again(library, folder, change, prepares):
    files = [put(folder, f"{seed}.png", seed) for seed in range(5)]
    before = index(library, folder).generation
    change(files[0])
    after = index(library, folder).generation
    assert before and after and (after != before) == prepares
