"""The trials of tests/safety, at full length."""

import time
from contextlib import ExitStack

import httpx2
import pytest

from tests.safety.support import (
    answer_at_once,
    fuzz,
    kill_while_answering,
    kill_while_indexing,
    memory_of,
)
from tests.support import Api, printed, serving, until

pytestmark = pytest.mark.slow


def test_fifty_kills_while_indexing(library, folder):
    kill_while_indexing(library, folder, kills=50)


def test_fifty_kills_while_answering(library, digits):
    kill_while_answering(library.settings.data_dir, kills=50)


def test_twenty_clients_for_a_minute_and_then_a_thousand_sessions(data_sets, tmp_path):
    printed("import", data_sets / "usps/vectors.npy", "--name", "usps", data_dir=tmp_path)
    with serving(tmp_path, data_sets / "corel5k/images") as server:
        before = until(lambda: server.get("/collections/2")["images"])
        end = time.monotonic() + 60
        with ExitStack() as stack:
            options = {"base_url": server.url, "timeout": 300, "trust_env": False}
            apis = [Api(stack.enter_context(httpx2.Client(**options))) for _ in range(20)]
            answers = answer_at_once(apis, lambda _: time.monotonic() < end)
        corel = server.get("/collections/2")
        assert corel["state"] == "indexing" and corel["images"] > before
        assert min(answers) > 1, "a client was starved for the whole minute"
        server("DELETE", "/collections/2")
        held = [memory_of(server.process, "RssAnon") // 10**6]
        for number in range(1, 1001):
            session = server.start(1, 10 * number)
            server.answer_batch(session, lambda image: image["id"] % 2)
            server.get(f"{session}/results", limit=50)
            if number % 250 == 0:
                held.append(memory_of(server.process, "RssAnon") // 10**6)
    print(f"\n20 clients gave {sum(answers)} answers. MB then, and at each 250 sessions: {held}")
    assert held[-1] - held[-2] < 30 and max(held) < 2000


def test_schemathesis_at_length(library, digits, folder):
    fuzz(library, folder, examples=50, phases="examples,coverage,fuzzing")
