"""Builds a transformer's ONNX graph straight from its safetensors weights, with no torch.

A graph takes one picture or text at a time, as a (tokens, width) matrix. One picture per thread is
as fast as batching, and it means that a vector never depends on the rest of a batch.
"""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

INPUT = "input"
_RUNTIME = "com.microsoft"


class Graph:
    """Each method adds nodes, and returns the name of the value that they compute."""

    def __init__(self, weights: Path, *, heads: int) -> None:
        import onnx  # Slow to import, and a graph is built only once.

        self._onnx = onnx
        self._weights: Any = safe_open(weights, "np")
        self._heads = heads
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def weight(self, name: str) -> np.ndarray:
        return self._weights.get_tensor(name)

    def layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def stacked(self, *names: str) -> tuple[np.ndarray, np.ndarray]:
        """Merge several linear layers that read the same input into one weight and one bias."""
        weights, biases = zip(*map(self.layer, names), strict=True)
        return np.concatenate(weights), np.concatenate(biases)

    def op(self, kind: str, *inputs: str | np.ndarray, domain: str = "", **attributes: Any) -> str:
        return self._add(kind, inputs, 1, domain, attributes)[0]

    def split(self, x: str, parts: int) -> list[str]:
        return self._add("Split", (x,), parts, "", {"axis": -1, "num_outputs": parts})

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.layer(name), epsilon=1e-6)

    def statistics(self, x: str, width: int) -> str:
        """Each channel's mean and mean square over the normalised tokens. Shape (2, width)."""
        x, tokens = self.op("LayerNormalization", x, np.ones(width, np.float32)), np.array([0])
        means = (self.op("ReduceMean", each, tokens) for each in (x, self.op("Mul", x, x)))
        return self.op("Concat", *means, axis=0)

    def gelu(self, x: str, *, tanh: bool) -> str:
        return self.op("FastGelu" if tanh else "Gelu", x, domain=_RUNTIME)

    def token(self, x: str, index: int) -> str:
        return self.op("Gather", x, np.array([index]), axis=0)

    def attention(self, query: str, key: str, value: str, *, mask: np.ndarray | None = None) -> str:
        """The mask, of shape (queries, keys), is added to the scores before the softmax."""
        first = np.array([0])
        batched: list[Any] = [self.op("Unsqueeze", part, first) for part in (query, key, value)]
        if mask is not None:
            # ONNX Runtime before 1.20, and DirectML, do not broadcast it over the heads.
            for_each_head = np.tile(mask, (1, self._heads, 1, 1))
            batched += ["", "", for_each_head]  # It comes after two inputs that we leave out.
        mixed = self.op("MultiHeadAttention", *batched, domain=_RUNTIME, num_heads=self._heads)
        return self.op("Squeeze", mixed, first)

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.op("Gemm", x, weight.reshape(len(weight), -1), bias, transB=1)

    def linear_int8(
        self, x: str, weight: np.ndarray, bias: np.ndarray, *, tokens: int, after_gelu: bool = False
    ) -> str:
        """A linear layer in 8 bits, with a scale for each token and each output channel.

        One scale for all tokens ruins the vectors: a few tokens are far larger than the rest.
        """
        # GELU's output never falls below -0.17, so most of the 256 steps can go above zero.
        zero_point = 16 if after_gelu else 128
        least_scale = 0.17 / zero_point if after_gelu else 1e-12
        peak = self.op("ReduceMax", x if after_gelu else self.op("Abs", x), np.array([1]))
        token_scale = self.op("Mul", peak, _scalar(1 / (255 - zero_point)))
        token_scale = self.op("Max", token_scale, _scalar(least_scale))
        flat_scale = self.op("Reshape", token_scale, np.array([-1]))
        quantised = self.op(
            "QuantizeLinear", x, flat_scale, np.full(tokens, zero_point, np.uint8), axis=0
        )

        channel_scale = _channel_scales(weight)
        rounded = np.round(weight / channel_scale[:, None]).astype(np.int8).T
        scales = (_scalar(1), channel_scale)
        zeros = (np.array(zero_point, np.uint8), np.array(0, np.int8))
        product = self.op(
            "MatMulIntegerToFloat", quantised, rounded, *scales, *zeros, domain=_RUNTIME
        )
        return self.op("Add", self.op("Mul", product, token_scale), bias)

    def serialise(self, input_shape: tuple[int, int], *outputs: str) -> bytes:
        helper, floats = self._onnx.helper, self._onnx.TensorProto.FLOAT
        graph = helper.make_graph(
            self._nodes,
            "tower",
            [helper.make_tensor_value_info(INPUT, floats, input_shape)],
            [helper.make_tensor_value_info(output, floats, None) for output in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()

    def _add(
        self,
        kind: str,
        inputs: tuple[str | np.ndarray, ...],
        outputs: int,
        domain: str,
        attributes: dict[str, Any],
    ) -> list[str]:
        sources = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        names = [f"{kind}_{len(self._nodes)}_{index}" for index in range(outputs)]
        node = self._onnx.helper.make_node(kind, sources, names, domain=domain, **attributes)
        self._nodes.append(node)
        return names

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name


def _channel_scales(weight: np.ndarray) -> np.ndarray:
    """Choose a quantisation scale for each output channel, so that no processor overflows.

    Without VNNI, x86 adds each two neighbouring products in 16 bits. That is safe while two
    neighbouring weights of one sign add up to 128 at most, for 255 · 128 < 2¹⁵.
    """
    pairs = weight.reshape(len(weight), -1, 2)
    reach = np.maximum(abs(pairs).max(axis=2), abs(pairs.sum(axis=2)))
    return np.maximum(reach.max(axis=1), 1e-12) / 127


def _scalar(value: float) -> np.ndarray:
    return np.array(value, np.float32)
