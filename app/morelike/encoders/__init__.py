"""Encoders turn pictures, and in some cases words, into vectors."""

from morelike.encoders import transformers_models
from morelike.encoders.base import Encoder
from morelike.encoders.classic import Classic
from morelike.encoders.dinov2 import Dinov2
from morelike.encoders.gist import Gist
from morelike.encoders.pixels import Pixels
from morelike.encoders.siglip2 import Siglip2
from morelike.errors import check_choice

ENCODERS: dict[str, type[Encoder]] = {
    encoder.name: encoder for encoder in (Siglip2, Dinov2, Classic, Gist, Pixels)
}
DEFAULT_ENCODER = Siglip2.name


def encoder_named(name: str) -> type[Encoder]:
    if name.startswith(transformers_models.PREFIX):
        return transformers_models.encoder_of(name)
    return ENCODERS[check_choice("encoder", name, ENCODERS)]
