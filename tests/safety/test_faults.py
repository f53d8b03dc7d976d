import json
import struct
import sys
import threading
import time
import zlib
from contextlib import ExitStack

import pytest
from PIL import Image

from morelike.encoders.pixels import Pixels
from morelike.indexing import indexer
from morelike.indexing.manage import folders
from tests.safety.support import (
    answer_at_once,
    check_vectors,
    kill_while_answering,
    kill_while_indexing,
    memory_of,
)
from tests.support import draw_digits, encoded, put, serving, started, until

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits")


def limit(process, kind, most):
    resource.prlimit(process.pid, kind, (most, resource.RLIM_INFINITY))


def test_being_killed_while_indexing_leaves_every_vector_with_its_picture(library, folder):
    kill_while_indexing(library, folder, kills=2)


def test_being_killed_while_answering_loses_no_acknowledged_answer(library, digits):
    kill_while_answering(library.settings.data_dir, kills=2)


def test_twenty_clients_lose_no_answer_while_a_folder_is_indexed(
    api, library, digits, folder, monkeypatch
):
    """Each answer lets one picture be encoded, so the two kinds of write mix on any machine."""
    permits, encode, indexed = threading.Semaphore(0), Pixels.encode, []

    def encode_when_allowed(encoder, picture):
        assert permits.acquire(timeout=30), "the indexer holds up the answers"
        return encode(encoder, picture)

    def may_go_on(given):
        permits.release()
        indexed.append(until(lambda: library.collection(2).rows))
        return given < 2

    with monkeypatch.context() as patch:
        patch.setattr(Pixels, "encode", encode_when_allowed)
        patch.setattr(indexer, "LARGEST_COMMIT", 1)
        api.post("/collections", {"folder": str(draw_digits(folder, 40)), "encoder": "pixels"})
        assert answer_at_once([api] * 20, may_go_on) == [2] * 20
        assert api.settled(2)["state"] == "ready"
    assert min(indexed) < max(indexed)
    assert check_vectors(library, "pixels") == 300 + 40


def test_indexing_processes_wait_for_the_lock_and_do_the_work_once(library, folder):
    id = folders.add_folder(library, draw_digits(folder, 100), encoder="pixels").id
    with ExitStack() as stack:
        both = []
        with library.lock(id):
            for _ in range(2):
                asked = library.collection(id).requested_at
                command = started("index", folder, "--json", data_dir=library.settings.data_dir)
                both.append(stack.enter_context(command))
                until(lambda asked=asked: library.collection(id).requested_at > asked)
            time.sleep(0.3)  # Time for an indexer that ignores the lock to begin, and to say so.
            assert library.collection(id).activity is None and not library.collection(id).rows
        assert [process.wait() for process in both] == [0, 0]
        counts = [json.loads(process.out.read_text())["encoded"] for process in both]
    assert sorted(counts) == [0, 100]
    assert check_vectors(library, "pixels") == 100


def test_when_no_file_can_grow_it_says_so_and_loses_nothing(tmp_path, digits_folder):
    with serving(tmp_path, digits_folder, "--encoder", "pixels") as server:
        server.settled(1)
        server.label(session := server.start(1, 1), {2: True})
        limit(server.process, resource.RLIMIT_FSIZE, 1000)
        body = {"labels": [{"image_id": 3, "relevant": False}]}
        assert "has room" in server.refusal(503, "POST", f"{session}/labels", body)
        assert server.upload(encoded(Image.effect_noise((99, 99), 50))).status_code == 503
        assert server.get(f"{session}/results")["total"] == 300
        limit(server.process, resource.RLIMIT_FSIZE, resource.RLIM_INFINITY)
        assert server.label(session, {4: False})["labels"]["total"] == 2


def png_that_claims(width, height):
    content = bytearray(encoded(Image.new("L", (1, 1))))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


def test_each_limit_is_refused_under_a_memory_cap(library, digits, folder):
    put(folder, "vast.png", png_that_claims(30_000, 30_000))
    put(folder, "panorama.jpg", encoded(Image.new("RGB", (40_000, 5_000), "teal"), "JPEG"))
    with serving(library.settings.data_dir, env={"MORELIKE_ROOTS": str(folder)}) as server:
        session = server.taught(1, server.images(1)[0], rounds=1)
        server.post("/collections/1/scan"), server.settled(1)
        limit(
            server.process, resource.RLIMIT_DATA, memory_of(server.process, "VmData") + 400 * 10**6
        )
        assert server.upload(bytes(51 * 10**6)).status_code == 413
        assert server.upload(png_that_claims(30_000, 30_000)).status_code == 413
        labels = {"labels": [{"image_id": 2, "relevant": True}] * 10_001}
        assert "10,000" in server.refusal(413, "POST", f"{session}/labels", labels)
        assert "100" in server.refusal(422, "PATCH", session, {"batch_size": 101})
        assert "1,000" in server.refusal(413, "PATCH", session, {"query": {"text": "a" * 1001}})
        server.post("/collections", {"folder": str(folder), "encoder": "pixels"})
        assert server.settled(2)["images"] == 1 and server.images(2)[0]["width"] == 40_000
        assert "900 megapixels" in server.items("/collections/2/skipped")[0]["reason"]
