"""A general list of words, with the vectors that an encoder gives them.

Reading them all takes minutes, so the vectors are part of the package. __main__.py makes them.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from morelike.encoders.base import Encoder
from morelike.learning.geometry.structure import to_unit_length
from morelike.learning.geometry.vocabulary import Vocabulary

FOLDER = Path(__file__).parent


def listed_words() -> list[str]:
    lines = (FOLDER / "words.txt").read_text("utf-8").splitlines()
    return [word for line in lines if line and line[0] != "#" for word in line.split(", ")]


def vocabulary_of(encoder: str, revision: str) -> Vocabulary | None:
    """None unless vectors were made with that very revision of the encoder."""
    return _read(_file_of(encoder, revision))


def write_vocabulary(encoder: Encoder, words: Sequence[str]) -> Path:
    vectors = to_unit_length(np.array([encoder.encode_words(word).vector for word in words]))
    vectors -= vectors.mean(axis=0)
    # Only a vector's direction counts, so each can use the whole range of a byte.
    vectors *= 127 / abs(vectors).max(axis=1, keepdims=True)
    file = _file_of(encoder.name, encoder.revision)
    np.savez_compressed(file, words=np.array(words), vectors=vectors.round().astype(np.int8))
    return file


def _file_of(encoder: str, revision: str) -> Path:
    return FOLDER / f"{encoder}-{revision}.npz"


@cache
def _read(file: Path) -> Vocabulary | None:
    if not file.exists():
        return None
    with np.load(file) as stored:
        vectors = to_unit_length(stored["vectors"].astype(np.float32))
        return Vocabulary(stored["words"].tolist(), vectors)
