import hashlib
import http.server
import threading

import numpy as np
import pytest
from PIL import Image, ImageOps
from safetensors.numpy import save_file
from sklearn.datasets import load_sample_image

from morelike.encoders import ENCODERS, dinov2, siglip2
from morelike.encoders.checkpoint import Checkpoint
from morelike.encoders.graph import INPUT, Graph
from morelike.encoders.tower import Tower
from morelike.errors import Unavailable, UserError
from morelike.settings import Settings
from tests.support import need_model, put, run

MODELS = {"siglip2": siglip2.CHECKPOINT, "dinov2": dinov2.CHECKPOINT}
TEMPLE, FLOWER = (Image.fromarray(load_sample_image(n)) for n in ("china.jpg", "flower.jpg"))


def load(name):
    if name in MODELS:
        need_model(MODELS[name])
    return ENCODERS[name](Settings())


@pytest.fixture(scope="module", params=ENCODERS)
def encoder(request):
    return load(request.param)


def test_a_crop_is_nearer_to_its_picture_than_another_picture_is(encoder):
    temple, crop, flower = map(encoder.encode, (TEMPLE, ImageOps.crop(TEMPLE, 12), FLOWER))
    assert temple.shape == (encoder.dimensions,) and temple.dtype == np.float32
    assert np.linalg.norm(temple - crop) < 0.7 * np.linalg.norm(temple - flower)
    assert np.array_equal(temple, encoder.encode(TEMPLE))


@pytest.mark.parametrize("size", [(1, 1), (3000, 2)])
def test_a_blank_or_thin_picture_gives_a_finite_vector(encoder, size):
    assert np.isfinite(encoder.encode(Image.new("RGB", size))).all()


def test_gist_tells_the_direction_of_stripes():
    stripes = Image.fromarray(np.tile(np.uint8([0, 0, 255, 255]), (128, 32))).convert("RGB")
    upright, lying = (load("gist").encode(p)[:512] for p in (stripes, stripes.rotate(90)))
    by_orientation = [v.reshape(4, 8, 16).sum(axis=(0, 2)).argmax() for v in (upright, lying)]
    assert by_orientation == [0, 4]


def test_words_find_their_picture_in_any_case_and_language_and_long_ones_are_cut():
    encoder = load("siglip2")
    pictures = np.array([encoder.encode(TEMPLE), encoder.encode(FLOWER)])
    for text, best in [("a pagoda by a lake", 0), ("an orange flower", 1), ("eine Blume", 1)]:
        words = encoder.encode_words(text)
        assert (pictures @ words.vector).argmax() == best and not words.cut
    assert np.array_equal(encoder.encode_words("EINE BLUME").vector, words.vector)
    assert encoder.encode_words("a red flower " * 40).cut


def tiny_tower(tmp_path, weight, sha256=None):
    file = tmp_path / "tiny" / "model.safetensors"
    file.parent.mkdir()
    save_file({"layer.weight": weight, "layer.bias": np.zeros(len(weight), np.float32)}, file)

    def build(weights, floats):
        graph = Graph(weights, heads=1)
        output = graph.linear_int8(INPUT, *graph.layer("layer"), tokens=4)
        return graph.serialise((4, weight.shape[1]), output)

    sha256 = sha256 or hashlib.sha256(file.read_bytes()).hexdigest()
    checkpoint = Checkpoint("tiny", "a/b", "1", {file.name: sha256})
    return Tower("tiny", checkpoint, build, Settings(models_dir=tmp_path, cache_dir=tmp_path))


def test_eight_bit_layers_neither_saturate_nor_lose_small_tokens(tmp_path):
    random = np.random.default_rng(0)
    weight = np.float32([np.ones(64), -np.ones(64), *random.normal(size=(14, 64))])
    tokens = np.float32([np.ones(64), *random.normal(size=(3, 64)) * [[1000], [1], [0.001]]])
    output = tiny_tower(tmp_path, weight).run(tokens)
    expected = tokens @ weight.T / np.linalg.norm(tokens @ weight.T, axis=1, keepdims=True)
    assert np.linalg.norm(output - expected, axis=1).max() < 0.02


def test_other_weights_in_the_models_folder_are_refused(tmp_path):
    with pytest.raises(UserError, match="is damaged, or is not revision"):
        tiny_tower(tmp_path, np.ones((2, 2), np.float32), sha256="0").load()


def test_a_models_folder_without_the_model_names_the_file(tmp_path):
    with pytest.raises(Unavailable, match=r"dinov2.model\.safetensors does not exist"):
        ENCODERS["dinov2"](Settings(models_dir=tmp_path, cache_dir=tmp_path)).load()


def test_a_failed_download_offers_the_classic_encoder_which_then_works(tmp_path, folder):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

        def log_message(self, *_):
            pass

    put(folder, "a.png", 1)
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "MORELIKE_CACHE_DIR": str(tmp_path / "cache"),
            "MORELIKE_MODELS_DIR": "",
        }
        failed = run("index", folder, data_dir=tmp_path / "data", env=env)
        hub.shutdown()
    assert failed.returncode == 1 and "--encoder classic" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert (
        "images: 1"
        in run("index", folder, "--encoder", "classic", data_dir=tmp_path / "data").stdout
    )


def test_the_float_graph_that_a_gpu_gets_gives_the_same_vectors(tmp_path, monkeypatch):
    eight_bits = load("siglip2").encode(TEMPLE)
    monkeypatch.setattr("morelike.encoders.tower.gpu_provider", lambda: "CPUExecutionProvider")
    floats = siglip2.Siglip2(Settings(cache_dir=tmp_path)).encode(TEMPLE)
    assert 0.99 < floats @ eight_bits < 0.99999
