"""SigLIP 2 (Tschannen et al. 2025): pictures and words in one space, in many languages."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image, Resampling
from safetensors import safe_open
from tokenizers import Tokenizer

from morelike.encoders.base import Encoder, Encoding, Report, Vector, Words, report_nothing
from morelike.encoders.checkpoint import WEIGHTS, Checkpoint
from morelike.encoders.graph import INPUT, Graph
from morelike.encoders.tower import Tower, patches
from morelike.lazy import lazy
from morelike.settings import Settings

_TOKENIZER = "tokenizer.json"
CHECKPOINT = Checkpoint(
    "siglip2",
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    {
        WEIGHTS: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        _TOKENIZER: "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
    },
)
_WIDTH = 768
_LAYERS = 12
_EARLY_LAYERS = (2, 4, 6, 8)
_HEADS = 12
_ACROSS = 14
_PATCHES = _ACROSS**2
# The regions: squares of 4 × 4 patches that cover the picture, as left, top, right and bottom.
_WINDOWS = [(x, y, x + 4, y + 4) for y in (0, 3, 7, 10) for x in (0, 3, 7, 10)]
_TEXT_TOKENS = 64
_PAD, _END = 0, 1


class Siglip2(Encoder):
    name = "siglip2"
    summary = "Best for photographs, and reads words. Downloads 1.5 GB once"
    dimensions = _WIDTH
    has_unit_length = True
    revision = CHECKPOINT.revision  # The same for 8-bit and float weights, whose vectors agree.
    reads_words = True
    regions = np.array(_WINDOWS) / _ACROSS
    layers = (2, len(_EARLY_LAYERS) * _WIDTH)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.vision = Tower("siglip2-vision-4", CHECKPOINT, _build_vision, settings)
        self._text = Tower("siglip2-text-1", CHECKPOINT, _build_text, settings)
        self._cached_words = lru_cache(maxsize=256)(self._encode_words)

    @property
    def needs_download(self) -> bool:
        return self.vision.needs_download

    def load(self, report: Report = report_nothing) -> None:
        self.vision.load(report)
        # Fetch and convert the text model now, so that the first search by words only loads it.
        CHECKPOINT.verified(_TOKENIZER, self._settings, report)
        self._text.convert(report)

    def encode(self, picture: Image) -> Vector:
        return self.encode_fully(picture).vector

    def encode_fully(self, picture: Image) -> Encoding:
        pixels = np.asarray(picture.resize((224, 224), Resampling.BILINEAR), np.float32)
        vectors, *moments = self.vision.run_fully(patches(pixels / 127.5 - 1, 16))
        means, squares = np.stack(moments, axis=1)
        layers = np.stack([means, np.sqrt(np.maximum(squares - means**2, 0))], axis=1)
        return Encoding(vectors[0].copy(), vectors[1:], layers.reshape(self.layers))

    def encode_words(self, text: str) -> Words:
        return self._cached_words(text)

    def _encode_words(self, text: str) -> Words:
        self._text.load()
        ids = self._tokenizer.encode(text.lower(), add_special_tokens=False).ids
        kept = [*ids[: _TEXT_TOKENS - 1], _END]
        kept += [_PAD] * (_TEXT_TOKENS - len(kept))
        # The embedding table is half of the model, so read only these tokens' entries from disk.
        weights: Any = safe_open(CHECKPOINT.file(WEIGHTS, self._settings), "np")
        table = weights.get_slice("text_model.embeddings.token_embedding.weight")
        tokens = np.concatenate([table[token : token + 1] for token in kept])
        return Words(self._text.run(tokens)[0], cut=len(ids) >= _TEXT_TOKENS)

    @lazy
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(CHECKPOINT.file(_TOKENIZER, self._settings)))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


def _build_vision(weights: Path, floats: bool) -> bytes:
    graph = Graph(weights, heads=_HEADS)
    x = graph.linear(INPUT, *graph.layer("vision_model.embeddings.patch_embedding"))
    after = _transformer(graph, x, "vision_model", _PATCHES, floats)
    early = [graph.statistics(after[layer], _WIDTH) for layer in _EARLY_LAYERS]
    x = graph.norm(after[-1], "vision_model.post_layernorm")

    # One learnt query pools the patches: first all of them, and then those of each region alone.
    head = "vision_model.head"
    weight = graph.weight(f"{head}.attention.in_proj_weight")
    bias = graph.weight(f"{head}.attention.in_proj_bias")
    query = graph.weight(f"{head}.probe")[0] @ weight[:_WIDTH].T + bias[:_WIDTH]
    keys, values = graph.split(graph.linear(x, weight[_WIDTH:], bias[_WIDTH:]), 2)
    hidden = np.full((1 + len(_WINDOWS), _ACROSS, _ACROSS), -1e4, np.float32)
    for mask, (left, top, right, bottom) in zip(
        hidden, [(0, 0, _ACROSS, _ACROSS), *_WINDOWS], strict=True
    ):
        mask[top:bottom, left:right] = 0
    queries = graph.op("Identity", np.repeat(query, len(hidden), axis=0))
    x = graph.attention(queries, keys, values, mask=hidden.reshape(len(hidden), _PATCHES))
    x = graph.linear(x, *graph.layer(f"{head}.attention.out_proj"))
    y = graph.linear(graph.norm(x, f"{head}.layernorm"), *graph.layer(f"{head}.mlp.fc1"))
    y = graph.linear(graph.gelu(y, tanh=True), *graph.layer(f"{head}.mlp.fc2"))
    return graph.serialise((_PATCHES, 3 * 16 * 16), graph.op("Add", x, y), *early)


def _build_text(weights: Path, floats: bool) -> bytes:
    graph = Graph(weights, heads=_HEADS)
    last = graph.token(
        _transformer(graph, INPUT, "text_model", _TEXT_TOKENS, floats)[-1], _TEXT_TOKENS - 1
    )
    last = graph.norm(last, "text_model.final_layer_norm")
    output = graph.linear(last, *graph.layer("text_model.head"))
    return graph.serialise((_TEXT_TOKENS, _WIDTH), output)


def _transformer(graph: Graph, x: str, tower: str, tokens: int, floats: bool) -> list[str]:
    """The tokens before the first layer, and after each."""
    int8 = partial(graph.linear_int8, tokens=tokens)
    x = graph.op("Add", x, graph.weight(f"{tower}.embeddings.position_embedding.weight"))
    after = [x]
    for index in range(_LAYERS):
        # The first layer stays in float32: a few of its channels dwarf the rest, and rounding
        # there does more harm than in all the other layers together.
        linear = int8 if index and not floats else graph.linear
        after_gelu = partial(int8, after_gelu=True) if index and not floats else graph.linear
        layer = f"{tower}.encoder.layers.{index}"
        projections = graph.stacked(*(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
        y = linear(graph.norm(x, f"{layer}.layer_norm1"), *projections)
        y = linear(graph.attention(*graph.split(y, 3)), *graph.layer(f"{layer}.self_attn.out_proj"))
        x = graph.op("Add", x, y)
        y = linear(graph.norm(x, f"{layer}.layer_norm2"), *graph.layer(f"{layer}.mlp.fc1"))
        y = after_gelu(graph.gelu(y, tanh=True), *graph.layer(f"{layer}.mlp.fc2"))
        after.append(x := graph.op("Add", x, y))
    return after
