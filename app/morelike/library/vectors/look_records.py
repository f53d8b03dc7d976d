"""The stored record of how a picture looks: its plain measures, and its layer statistics."""

import numpy as np

from morelike.encoders.base import Encoder
from morelike.media.measures import MEASURES

# A few channels are a hundred times as large as the rest. So the steps between the 256 codes are
# even near zero, and grow in proportion beyond _KNEE.
_KNEE, _CODES_A_UNIT = 0.25, 23
_VALUES = (_KNEE * np.sinh(np.arange(-128, 128) / _CODES_A_UNIT)).astype(np.float32)


def record_type(encoder: Encoder | type[Encoder]) -> np.dtype:
    return np.dtype([("measures", "<f4", (len(MEASURES),)), ("layers", "u1", encoder.layers)])


def pack(encoder: Encoder, measures: np.ndarray, layers: np.ndarray | None) -> bytes:
    record = np.zeros((), record_type(encoder))
    record["measures"] = measures
    if layers is not None:
        record["layers"] = np.clip(
            np.round(np.arcsinh(layers / _KNEE) * _CODES_A_UNIT) + 128, 0, 255
        )
    return record.tobytes()


def layers_in(records: np.ndarray) -> np.ndarray:
    """Of shape (records, *Encoder.layers)."""
    return _VALUES[records["layers"]]
