"""What tests share: pictures, a REST client, and the real command."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2
import huggingface_hub
import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

from morelike import Client, ClientError
from morelike.exchange.vectors import vector_import
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import folders
from morelike.library import images
from morelike.settings import Settings
from tests import forked

DATABASES = {}  # The URL of each data folder that is on PostgreSQL.
ROOT = Path(__file__).parents[1]
_INSTALLED = os.environ.get("MORELIKE_TEST_COMMAND")
COMMAND = [_INSTALLED] if _INSTALLED else [sys.executable, "-m", "morelike"]


def noise(seed, size=(40, 30)):
    pixels = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), dtype=np.uint8)
    return Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR)


def encoded(picture, format="PNG", **options):
    content = io.BytesIO()
    picture.save(content, format, **options)
    return content.getvalue()


def put(folder, name, content):
    """Write bytes, or the noise picture with that seed."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else encoded(noise(content)))
    return path


def draw_digits(folder, number):
    digits = load_digits()
    for index in range(number):
        picture = Image.fromarray((255 - digits.images[index] * 15).astype(np.uint8))
        put(folder, f"{digits.target[index]}/{index:04}.png", encoded(picture.resize((64, 64))))
    return folder


def index(library, folder, name=None, encoder="pixels", **options):
    """The indexed collection, with how many pictures this run `encoded`."""
    id = folders.add_folder(library, folder, name, encoder, **options).id
    indexer = Indexer(library, id)
    indexer.run()
    collection = library.collection(id)
    collection.encoded = indexer.encoded
    return collection


def forget_looks(library, collection_id):
    """As the migration leaves a collection of an earlier release."""
    with library.database.write() as db:
        db.merge(library.collection(collection_id)).set_store("looks", None)


def images_of(library, collection):
    with library.database.read() as db:
        return images.listed(db, collection.id, 10**6)[1]


def import_array(library, vectors, name="vectors", **options):
    file = library.settings.data_dir.parent / f"{name}.npy"
    np.save(file, vectors)
    id = vector_import.import_vectors(library, file, name, **options).id
    Indexer(library, id).run()
    return id


def need_model(checkpoint):
    if Settings().models_dir is None and not isinstance(
        huggingface_hub.try_to_load_from_cache(
            checkpoint.repository, "model.safetensors", revision=checkpoint.revision
        ),
        str,
    ):
        pytest.skip(f"the {checkpoint.encoder} model has not been downloaded")


def average_precision(hits):
    hits = np.asarray(hits, bool)
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].mean())


def ids(items):
    return [item["id"] for item in items]


def class_of(image):
    return image["path"].split("/")[0]


def digit_of(image):
    return int(class_of(image))


def judged(pair, level):
    gap = level(pair["left"]) - level(pair["right"])
    side = "left" if gap > 0 else "right" if gap < 0 else "same"
    return pair["left"]["id"], pair["right"]["id"], side


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


class Api(Client):
    """morelike's own client, with a check of each reply's status and the steps that tests repeat.

    Requests travel through `client`, an httpx2 client, so that they can reach an app in this
    process as well as a real server. Tests use `client` itself for pages, headers and cookies.
    """

    def __init__(self, client):
        super().__init__(str(client.base_url))
        self.client, self._last = client, threading.local()

    def _send(self, method, path, content, headers):
        reply = self.client.request(method, path, content=content, headers=headers)
        self._last.reply = reply
        return reply.status_code, reply.content

    def _pieces(self, route, query):
        yield self._call("GET", route, query)

    def _expect(self, status, send):
        """The reply's JSON. Without a `status`, any success will do."""
        try:
            found = send()
        except ClientError as error:
            if error.status != status:
                raise
            return self._last.reply.json()
        assert status in (None, self._last.reply.status_code), self._last.reply.text
        return found

    def request(self, method, route, body=None, status=None, **params):
        return self._expect(status, partial(super().request, method, route, body, **params))

    __call__ = request

    def send_file(self, route, content, status=200, **params):
        send = partial(super().send_file, route, content, "answers.csv", **params)
        return self._expect(status, send)

    def upload(self, content):
        """The whole reply, whatever its status."""
        with suppress(ClientError):
            super().send_file("/uploads", content, "picture")
        return self._last.reply

    def refusal(self, status, method, route, body=None, **params):
        reply = self(method, route, body, status, **params)
        assert set(reply) == {"error"} and set(reply["error"]) == {"code", "message"}
        return reply["error"]["message"]

    def images(self, collection):
        return self.items(f"/collections/{collection}/images")

    def settled(self, collection):
        route = f"/collections/{collection}"
        until(lambda: self.get(route)["state"] in ("ready", "failed"))
        return self.get(route)

    def start(self, collection, *image_ids, query=None, **options):
        """The route of a new session."""
        body = {"collection_id": collection, "query": query or {"image_ids": image_ids}, **options}
        return f"/sessions/{self.post('/sessions', body, status=201)['id']}"

    def label(self, session, answers, **more):
        labels = [{"image_id": id, "relevant": said, **more} for id, said in answers.items()]
        return self.post(f"{session}/labels", {"labels": labels}, status=200)

    def answer_batch(self, session, is_wanted, first=None):
        batch = self.get(f"{session}/batch")["items"][:first]
        self.label(session, {image["id"]: bool(is_wanted(image)) for image in batch})
        return batch

    def attribute(self, collection, **options):
        """The route of a new attribute."""
        body = {"collection_id": collection, "name": "large", **options}
        return f"/attributes/{self.post('/attributes', body, status=201)['id']}"

    def compare(self, attribute, *answers, **more):
        """Each answer is (left id, right id, side)."""
        given = [{"left_id": a, "right_id": b, "answer": side, **more} for a, b, side in answers]
        return self.post(f"{attribute}/comparisons", {"comparisons": given}, status=200)

    def answer_pairs(self, attribute, level, first=None, **more):
        pairs = self.get(f"{attribute}/pairs", **more)["items"][:first]
        self.compare(attribute, *(judged(pair, level) for pair in pairs), **more)
        return pairs

    def grade(self, attribute, levels, **more):
        grades = [{"image_id": id, "level": level, **more} for id, level in levels.items()]
        return self.post(f"{attribute}/grades", {"grades": grades}, status=200)

    def accuracy(self, attribute, level, keep=lambda image: True):
        """The share of pairs of different levels that the ranking has in the right order."""
        levels = np.array([level(i) for i in self.items(f"{attribute}/ranking") if keep(i)])
        gaps = np.triu(np.sign(levels[:, None] - levels))
        return (gaps > 0).sum() / abs(gaps).sum()

    def table(self, taught, **params):
        text = self.download(f"{taught}/export", **params).decode()
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def taught(self, collection, query, rounds=3, **options):
        """A session for the class of the query's image."""
        session = self.start(collection, query["id"], **options)
        for _ in range(rounds):
            self.answer_batch(session, lambda image: class_of(image) == class_of(query))
        return session


def env_of(data_dir, more=None):
    url = DATABASES.get(Path(data_dir))
    return os.environ | ({"MORELIKE_DATABASE_URL": url} if url else {}) | (more or {})


def methods(*names):
    return [word for name in names for word in ("--method", name)]


def printed(*arguments, data_dir, env=None):
    done = run(*arguments, "--json", data_dir=data_dir, env=env)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@contextmanager
def started(*arguments, data_dir, env=None):
    """The command, running. Its `out` and `log` are the files of its standard output and error."""
    arguments = [*map(str, arguments), "--data-dir", str(data_dir)]
    with tempfile.TemporaryDirectory() as scratch:
        out, log = put(Path(scratch), "out", b""), put(Path(scratch), "log", b"")
        place = {"env": env_of(data_dir, env), "cwd": scratch}
        # morelike reads its settings as it runs, but libraries read theirs as they are imported.
        only_settings = all(name.startswith("MORELIKE_") for name in env or ())
        if forked.AVAILABLE and only_settings and not _INSTALLED:
            process = forked.Process(arguments, outputs=(out, log), **place)
        else:
            with out.open("w") as stdout, log.open("w") as stderr:
                command = [*COMMAND, *arguments]
                process = subprocess.Popen(command, stdout=stdout, stderr=stderr, **place)
        process.out, process.log = out, log
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


def run(*arguments, data_dir, env=None):
    with started(*arguments, data_dir=data_dir, env=env) as process:
        status = process.wait()
        texts = process.out.read_text(), process.log.read_text()
    return subprocess.CompletedProcess(arguments, status, *texts)


@contextmanager
def serving(data_dir, *arguments, env=None):
    """A real server on a free port. Gives an Api, with the server's `process` and `log`."""
    arguments = ("serve", *arguments, "--port", 0, "--no-browser")
    with started(*arguments, data_dir=data_dir, env=env) as process:
        log = process.log
        until(lambda: "http://" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        url = re.search(r"http://[^/]+", log.read_text())[0]
        with httpx2.Client(base_url=url, timeout=300, trust_env=False) as client:
            api = Api(client)
            api.process, api.log = process, log
            api.get("/health")
            yield api
        process.terminate()
        process.wait()
        assert "Traceback" not in log.read_text(), log.read_text()
