"""Indexing a camera's files, from the disk to the database, against the matrix products alone."""

import json
import time
from pathlib import Path

import numpy as np
from PIL import Image

from morelike.bench.speed.parts.files import like_a_camera
from morelike.bench.speed.timing import Comparison
from morelike.bench.speed.workspace import Workspace
from morelike.encoders.graph import INPUT
from morelike.encoders.siglip2 import Siglip2
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import folders

_FILES, _RUNS = 24, 8
_PRODUCTS = ("Gemm", "MatMulIntegerToFloat", "MultiHeadAttention")
_ENDINGS = {"JPEG": "jpg", "HEIC": "heic"}


def camera_files(workspace: Workspace) -> list[Comparison]:
    import pillow_heif

    library, found = workspace.library("camera"), []
    Siglip2(workspace.settings).load()
    products = _matrix_products(workspace)
    chosen = workspace.files[:: max(len(workspace.files) // _FILES, 1)][:_FILES]
    for format, ending in _ENDINGS.items():
        workspace.say(f"Making and indexing 12-megapixel {format} files")
        (folder := workspace.settings.data_dir / ending).mkdir()
        for number, source in enumerate(chosen):
            (file := folder / f"{number}.{ending}").write_bytes(like_a_camera(source))
            if format == "HEIC":  # In tiles, as a phone writes it.
                options = {"quality": 45, "tile_size": 512, "enc_params": {"preset": "ultrafast"}}
                pillow_heif.from_pillow(Image.open(file)).save(file, **options)
        id, began = folders.add_folder(library, folder).id, time.process_time()
        Indexer(library, id).run()
        each = (time.process_time() - began) / len(chosen)
        size = sum(file.stat().st_size for file in folder.iterdir()) / len(chosen)
        what = f"Indexing a 12-megapixel {format}, in processor time"
        facts = {"MB a file": round(size / 1e6, 1)}
        found.append(Comparison(what, each, "The matrix products alone", products, facts))
    return found


def _matrix_products(workspace: Workspace) -> float:
    """Seconds for one picture, from ONNX Runtime's own profile."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_profiling = 1, True
    options.profile_file_prefix = str(workspace.settings.data_dir / "profile")
    graph = Siglip2(workspace.settings).vision.path
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    patches = np.random.default_rng(0).uniform(-1, 1, session.get_inputs()[0].shape)
    for _ in range(_RUNS):
        session.run(None, {INPUT: patches.astype(np.float32)})
    events = json.loads(Path(session.end_profiling()).read_text())
    products = (event for event in events if event["args"].get("op_name") in _PRODUCTS)
    return sum(event["dur"] for event in products) / 1e6 / _RUNS
