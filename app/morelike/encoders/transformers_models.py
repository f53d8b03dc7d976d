"""Any vision model of the Hugging Face hub, through the `torch` extra: hf:ORG/MODEL[@REVISION]."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image, new

from morelike.encoders.base import Encoder, Report, Vector, report_nothing
from morelike.errors import Unavailable, UserError

PREFIX = "hf:"


@cache
def encoder_of(name: str) -> type[Encoder]:
    """Make an Encoder class. This loads the model, the only way to learn its vectors' length."""
    model = _Model(*name.removeprefix(PREFIX).partition("@")[::2])

    class FromHub(Encoder):
        summary = "From the Hugging Face hub"
        revision = model.commit
        dimensions = len(model.encode(new("RGB", (256, 256), "grey")))
        has_unit_length = True

        def load(self, report: Report = report_nothing) -> None:
            model.move_to_gpu(self._settings.device != "cpu")

        def encode(self, picture: Image) -> Vector:
            return model.encode(picture)

    FromHub.name = name
    return FromHub


class _Model:
    def __init__(self, repository: str, revision: str) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise UserError(f"{PREFIX} encoders need morelike's torch extra. Install it.") from None
        self._torch, self._lock = torch, threading.Lock()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.commit = _commit_of(repository, revision or "main")
            # No pickle is read, and no code of the repository is run.
            source = {"revision": self.commit, "trust_remote_code": False}
            self._prepare = transformers.AutoImageProcessor.from_pretrained(repository, **source)
            self._network, found = transformers.AutoModel.from_pretrained(
                repository,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
                **source,
            )
        except Exception as error:  # transformers raises many types of exception.
            reason = str(error).strip().partition("\n")[0][:200]
            raise Unavailable(
                f"{repository} cannot be used as an encoder ({reason}). "
                "Check the network, and name a vision model that has safetensors weights."
            ) from error
        # A classifier's checkpoint has no pooler, and transformers would fill one at random.
        self._has_pooler = not any("pooler" in key for key in found["missing_keys"])

    def move_to_gpu(self, may: bool) -> None:
        with self._lock:
            self._network.to("cuda" if may and self._torch.cuda.is_available() else "cpu")

    def encode(self, picture: Image) -> Vector:
        inputs, network = self._prepare(picture, return_tensors="pt"), self._network
        with self._lock, self._torch.inference_mode():  # torch uses every core itself.
            output: Any = getattr(network, "get_image_features", network)(
                **inputs.to(network.device)
            )
            pooled = getattr(output, "pooler_output", None) if self._has_pooler else None
            if pooled is None:
                states = output.last_hidden_state
                pooled = states[:, 0] if states.ndim == 3 else states.mean(dim=(2, 3))
            vector = pooled.cpu().numpy().ravel()
        return vector / max(np.linalg.norm(vector), 1e-12)


def _commit_of(repository: str, revision: str) -> str:
    """Resolve `revision` to a commit. A cached one wins, so that stored vectors stay valid."""
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(repository, "config.json", revision=revision)
    if not isinstance(cached, str):
        cached = str(hub.hf_hub_download(repository, "config.json", revision=revision))
    return Path(cached).parent.name
