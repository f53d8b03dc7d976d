"""Trials that run briefly with the tests, and at length in .ci/slow."""

import itertools
import random
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import numpy as np

from morelike.library.library import Library
from morelike.media import decoding
from morelike.storage.database import now
from tests.support import (
    digit_of,
    encoded,
    images_of,
    index,
    noise,
    put,
    serving,
    started,
    until,
)

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def memory_of(process, kind):
    """In bytes."""
    return 1024 * int(
        re.search(rf"{kind}:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    )


def check_vectors(library, encoder):
    """Every vector belongs to its picture. Gives how many there are."""
    found = 0
    for collection in library.collections():
        for image in images_of(library, collection):
            with collection.file(image.path).open("rb") as file:
                own = library.encoder(encoder).encode(decoding.decode(file, 500).picture)
            assert np.array_equal(
                library.vector_file(collection).read(collection.rows)[image.row], own
            )
            found += 1
    return found


def kill_while_indexing(library, folder, kills):
    chance, data_dir, seeds = random.Random(0), library.settings.data_dir, itertools.count()
    killed, longest_wait = 0, 0.5

    def at_work():
        return any(c.requested_at > asked for c in library.collections())

    while killed < kills:
        for seed in itertools.islice(seeds, 250):
            edits, number = divmod(seed, 400)  # New files, and then ever brighter edits of them.
            brighter = noise(number).point([min(value + edits, 255) for value in range(256)] * 3)
            put(folder, f"{number}.png", encoded(brighter))
        asked = now()
        with started("index", folder, "--encoder", "pixels", data_dir=data_dir) as process:
            until(at_work)
            time.sleep(chance.uniform(0, longest_wait))
            process.kill()
        reopened = Library(library.settings)
        in_time = reopened.collection(1).state != "ready"
        killed += in_time
        longest_wait *= 1.05 if in_time else 0.7  # So kills span a whole run, on any machine.
        index(reopened, folder)
        assert check_vectors(library, "pixels") == len([*folder.iterdir()])


def kill_while_answering(data_dir, kills):
    chance, acknowledged = random.Random(0), {}
    for _ in range(kills + 1):
        with serving(data_dir) as server:
            for session, answers in acknowledged.items():
                stored = {a["image_id"]: a["relevant"] for a in server.items(f"{session}/labels")}
                assert answers.items() <= stored.items() and len(stored) % 2 == 0
            session, answers = server.start(1, 1), {}
            acknowledged[session] = answers

            def answer(server=server, session=session, answers=answers):
                for id in range(2, 300, 2):
                    server.label(session, given := {id: id % 3 == 0, id + 1: False})
                    answers.update(given)

            with ThreadPoolExecutor() as pool:
                answering = pool.submit(answer)
                until(answers.copy)
                time.sleep(chance.uniform(0, 0.3))
                server.process.kill()
                assert isinstance(answering.exception(), httpx2.TransportError)


def answer_at_once(apis, may_go_on):
    """Each Api is a client that answers under its own name, and shares a session with another.

    A client answers once, and again while `may_go_on` is true of how many it has given. Gives the
    count of each, after checking that exactly their answers are stored.
    """
    sessions = [apis[0].start(1, 1 + number) for number in range(len(apis) // 2)]
    all_ready = threading.Barrier(len(apis))

    def client(number):
        api, session, given = apis[number], sessions[number // 2], {}
        all_ready.wait()
        while not given or may_go_on(len(given)):
            id = api.get(f"{session}/batch")["items"][0]["id"]
            given[id] = id % 4 == 0
            api.label(session, {id: given[id]}, annotator=str(number))
            api.get(f"{session}/results", limit=50)
        return given

    with ThreadPoolExecutor(len(apis)) as pool:
        answers = list(pool.map(client, range(len(apis))))
    # This comes after the last answer, for one client's write could undo another's.
    stored = [{} for _ in apis]
    for label in (label for session in sessions for label in apis[0].items(f"{session}/labels")):
        stored[int(label["annotator"])][label["image_id"]] = label["relevant"]
    assert stored == answers
    return [len(given) for given in answers]


def fuzz(library, folder, examples, phases):
    with serving(library.settings.data_dir, env={"MORELIKE_ROOTS": str(folder)}) as server:
        session, attribute = server.taught(1, server.images(1)[0]), server.attribute(1)
        server.answer_pairs(attribute, digit_of), server.upload(encoded(noise(1)))
        server.post(f"{session}/check"), server.post(f"{session}/links", {"name": "one"})
        server.post("/classifiers", {"collection_id": 1, "name": "digits", "from_folders": True})
        server.post("/taggers", {"collection_id": 1, "name": "tags", "tags": [{"name": "a"}]})
        server.post("/albums", {"collection_id": 1, "name": "two", "image_ids": [1, 2]})
        # Real ids, so that requests get past the look-up. Removing comes last, and takes any id.
        kinds = ("collection", "album", "session", "attribute", "classifier", "image", "upload")
        ids = ("id", "class_id", "tagger_id", "tag_id", *(f"{kind}_id" for kind in kinds))
        (folder / "schemathesis.toml").write_text(
            "[parameters]\n" + "".join(f'"path.{id}" = 1\n' for id in ids)
        )
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        command += [
            "--checks",
            CHECKS,
            "--max-examples",
            str(examples),
            "--phases",
            phases,
            "--seed",
            "0",
        ]
        for which in ("--exclude-method", "--include-method"):
            done = subprocess.run(
                [*command, which, "DELETE"], cwd=folder, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout[-6000:] + done.stderr
            (folder / "schemathesis.toml").unlink(missing_ok=True)
