import pytest

from morelike.errors import Conflict
from morelike.library.library import Library
from morelike.settings import Settings
from tests.support import DATABASES, class_of, ids, printed, run, serving


@pytest.fixture
def shared(postgres, tmp_path, digits_folder):
    """A data folder on PostgreSQL, with the digits."""
    DATABASES[tmp_path / "shared"] = postgres.new_database()
    printed("index", digits_folder, "--encoder", "pixels", data_dir=tmp_path / "shared")
    return tmp_path / "shared"


def history(*servers):
    """Each request goes to the next server in turn."""
    turns = iter(servers * 100)
    session, seen = next(turns).start(1, 1), []
    for _ in range(5):
        batch = next(turns).items(f"{session}/batch")
        next(turns).label(session, {i["id"]: class_of(i) == "0" for i in batch[:3]})
        seen += [batch, next(turns).get(f"{session}/results")]
    return seen


def test_two_servers_act_as_one_and_outlast_a_crash_of_the_database(postgres, shared):
    with serving(shared) as first, serving(shared) as second:
        assert history(first, second) == history(first)
        last, later = ids(first.items("/sessions/1/batch"))[:2]
        first.label("/sessions/1", {last: False})
        labels = second.items("/sessions/1/labels")
        postgres.stop()
        try:
            message = first.refusal(503, "POST", "/sessions/1/labels", {"labels": []})
            assert "cannot be used" in message and "unsaid" not in message
            second.refusal(503, "GET", "/health")
        finally:
            postgres.start()
        for server in (first, second):
            assert server.items("/sessions/1/labels") == labels and len(labels) == 16
        assert second.label("/sessions/1", {later: False})["labels"]["total"] == 17


def test_a_backup_moves_between_the_two_databases(postgres, shared, tmp_path):
    with serving(shared) as server:
        before = history(server)
        server("DELETE", server.start(1, 2))
        assert run("backup", tmp_path / "copy", data_dir=shared).returncode == 0
    DATABASES[tmp_path / "new"] = postgres.new_database()
    assert run("restore", tmp_path / "copy", data_dir=tmp_path / "new").returncode == 0
    with serving(tmp_path / "new") as server:
        server.settled(1)
        assert server.get("/sessions/1/results") == before[-1]
        assert server.start(1, 1) == "/sessions/3"


def test_a_data_folder_is_not_opened_with_another_database(postgres, shared):
    for url in (None, postgres.new_database()):
        with pytest.raises(Conflict, match="collections of another"):
            Library(Settings(data_dir=shared, database_url=url))


def test_a_database_is_not_opened_with_another_data_folder(shared, tmp_path, digits_folder):
    printed("index", digits_folder, "--encoder", "pixels", data_dir=tmp_path / "own")
    for folder, cause in (("new", "another data folder"), ("own", "collections of another")):
        with pytest.raises(Conflict, match=cause):
            Library(Settings(data_dir=tmp_path / folder, database_url=DATABASES[shared]))
