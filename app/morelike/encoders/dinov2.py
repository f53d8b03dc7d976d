"""DINOv2 small (Oquab et al. 2023): pictures only, in float32."""

from pathlib import Path

import numpy as np
from PIL.Image import Image, Resampling

from morelike.encoders.base import Encoder, Report, Vector, report_nothing
from morelike.encoders.checkpoint import WEIGHTS, Checkpoint
from morelike.encoders.graph import INPUT, Graph
from morelike.encoders.tower import Tower, patches
from morelike.settings import Settings

CHECKPOINT = Checkpoint(
    "dinov2",
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    {WEIGHTS: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
)
_WIDTH = 384
_LAYERS = 12
_PATCH = 14
_GRID_SIDE = 16
_TRAINED_GRID_SIDE = 37
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


class Dinov2(Encoder):
    name = "dinov2"
    summary = "Good for photographs, but reads no words. Downloads 88 MB once"
    dimensions = _WIDTH
    has_unit_length = True
    revision = CHECKPOINT.revision

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._vision = Tower("dinov2-1", CHECKPOINT, _build, settings)

    def load(self, report: Report = report_nothing) -> None:
        self._vision.load(report)

    def encode(self, picture: Image) -> Vector:
        # This equals resizing the shorter side to 256 and cropping the central 224 pixels. Doing
        # both in one step avoids a huge intermediate image when the picture is a long strip.
        width, height = picture.size
        half = min(width, height) * 224 / 256 / 2
        box = (width / 2 - half, height / 2 - half, width / 2 + half, height / 2 + half)
        pixels = np.asarray(picture.resize((224, 224), Resampling.BICUBIC, box), np.float32)
        return self._vision.run(patches((pixels / 255 - _MEAN) / _DEVIATION, _PATCH))[0]


def _build(weights: Path, _floats: bool) -> bytes:
    graph = Graph(weights, heads=6)
    x = graph.linear(INPUT, *graph.layer("embeddings.patch_embeddings.projection"))
    x = graph.op("Concat", graph.weight("embeddings.cls_token")[0], x, axis=0)
    x = graph.op("Add", x, _positions(graph))
    for index in range(_LAYERS):
        layer = f"encoder.layer.{index}"
        parts = (f"{layer}.attention.attention.{part}" for part in ("query", "key", "value"))
        y = graph.linear(graph.norm(x, f"{layer}.norm1"), *graph.stacked(*parts))
        y = graph.attention(*graph.split(y, 3))
        y = graph.linear(y, *graph.layer(f"{layer}.attention.output.dense"))
        x = graph.op("Add", x, graph.op("Mul", y, graph.weight(f"{layer}.layer_scale1.lambda1")))
        y = graph.linear(graph.norm(x, f"{layer}.norm2"), *graph.layer(f"{layer}.mlp.fc1"))
        y = graph.linear(graph.gelu(y, tanh=False), *graph.layer(f"{layer}.mlp.fc2"))
        x = graph.op("Add", x, graph.op("Mul", y, graph.weight(f"{layer}.layer_scale2.lambda1")))
    output = graph.norm(graph.token(x, 0), "layernorm")
    return graph.serialise((_GRID_SIDE**2, 3 * _PATCH**2), output)


def _positions(graph: Graph) -> str:
    """The position embeddings, resampled from the grid of patches that they were trained on."""
    trained = graph.weight("embeddings.position_embeddings")[0]
    grid = trained[1:].T.reshape(1, _WIDTH, _TRAINED_GRID_SIDE, _TRAINED_GRID_SIDE)
    x = graph.op(
        "Resize", grid, "", "", np.array([1, _WIDTH, _GRID_SIDE, _GRID_SIDE]), mode="cubic"
    )
    x = graph.op("Transpose", graph.op("Reshape", x, np.array([_WIDTH, -1])))
    return graph.op("Concat", trained[:1], x, axis=0)
