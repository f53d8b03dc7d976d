import json
import struct
import subprocess
import sys
import zlib

import pytest
from PIL import Image

from tests.safety.support import (
    answer_at_once,
    check_vectors,
    kill_while_answering,
    kill_while_indexing,
    memory_of,
)
from tests.support import COMMAND, draw_digits, encoded, env_of, put, serving

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits")


def limit(process, kind, most):
    resource.prlimit(process.pid, kind, (most, resource.RLIM_INFINITY))


def test_being_killed_while_indexing_leaves_every_vector_with_its_picture(library, folder):
    kill_while_indexing(library, folder, kills=2)


def test_being_killed_while_answering_loses_no_acknowledged_answer(library, digits):
    kill_while_answering(library.settings.data_dir, kills=2)


def test_twenty_clients_lose_no_answer_while_a_folder_is_indexed(library, digits, folder):
    with serving(
        library.settings.data_dir, draw_digits(folder, 500), "--encoder", "gist"
    ) as server:
        assert answer_at_once(server, clients=20, seconds=3) >= 20


def test_two_indexing_processes_share_the_work(library, folder):
    data_dir = library.settings.data_dir
    command = [
        *COMMAND,
        "index",
        draw_digits(folder, 400),
        "--encoder",
        "classic",
        "--json",
        "--data-dir",
        data_dir,
    ]
    both = [
        subprocess.Popen(command, stdout=subprocess.PIPE, env=env_of(data_dir)) for _ in range(2)
    ]
    assert sum(json.loads(process.communicate()[0])["encoded"] for process in both) == 400
    assert check_vectors(library, "classic") == 400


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
