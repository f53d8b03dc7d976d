import sys

import pytest

from morelike.encoders import ENCODERS
from morelike.errors import Unavailable
from morelike.settings import Settings


@pytest.mark.parametrize("name", ["siglip2", "dinov2"])
def test_a_model_names_the_way_out_before_it_looks_for_its_weights(name, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(Unavailable, match=r"Python 3\.13, or choose --encoder classic"):
        ENCODERS[name](Settings(models_dir=tmp_path, cache_dir=tmp_path)).load()
