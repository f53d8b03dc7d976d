"""Format 1 kept labels and judgements in tables of their own. They become steps of a history."""

import json
import shutil

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from fastapi.testclient import TestClient

from morelike.library.library import Library
from morelike.library.tables import Store
from morelike.resources import MIGRATIONS
from morelike.settings import Settings
from morelike.storage.copying import copy_tables
from morelike.storage.database import Table, Transaction
from morelike.web.application import create_app
from tests.judges.test_link_secrets import RELEASED_LINK, files_with
from tests.promises.test_stored_data import FORMATS, holds
from tests.support import Api

# A session, a constraint and a link with these ids were made last, and removed again.
REMOVED = {"sessions": 7, "constraints": 4, "links": 5}


def copy_to_postgres(source, url):
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with Transaction(engine) as target:
        config = Config(attributes={"connection": target.connection()})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
        copy_tables(source, target)
        mark = source.scalar(sa.text("SELECT mark FROM pairing"))
        target.execute(sa.text("INSERT INTO pairing (mark) VALUES (:mark)"), {"mark": mark})
        target.commit()
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def library(request, tmp_path):
    data_dir = shutil.copytree(FORMATS[0] / "data", tmp_path / "data")
    engine, url = sa.create_engine(f"sqlite:///{data_dir}/morelike.sqlite"), None
    with Transaction(engine) as old:
        for table, last in REMOVED.items():
            old.execute(sa.text(f"UPDATE sqlite_sequence SET seq = {last} WHERE name = '{table}'"))
        # Some builds of SQLite leave what was deleted in the file. Leave copies of a link there.
        old.execute(sa.text("PRAGMA secure_delete=OFF"))
        copies = "SELECT secret FROM links, images a, images b, images c"
        old.execute(sa.text(f"CREATE TABLE deleted AS {copies}"))
        old.execute(sa.text("DROP TABLE deleted"))
        old.commit()
        if request.param == "postgres":
            copy_to_postgres(old, url := request.getfixturevalue("postgres").new_database())
    engine.dispose()
    migrated = Library(Settings(data_dir=data_dir, database_url=url))
    yield migrated
    migrated.database.close()


@pytest.fixture
def api(library):
    return Api(TestClient(create_app(library), base_url="http://localhost"))


def test_every_answer_time_and_name_is_kept_in_the_declared_tables(library, api):
    for route, said in json.loads((FORMATS[0] / "replies.json").read_text()).items():
        assert holds(api.get(route), said), route
    with library.database.read() as db:
        assert compare_metadata(MigrationContext.configure(db.connection()), Table.metadata) == []


def test_answers_that_were_given_together_are_undone_together(api):
    def undo(subject, **who):
        return api.post(f"{subject}/undo", **who)["undone"]

    assert undo("/sessions/1", annotator="second") == "Undid: 2 answers"
    assert [undo("/attributes/1") for _ in range(3)] == [
        "Undid: 2 grades",
        "Undid: 4 answers",
        None,
    ]
    assert api.post("/attributes/1/redo")["comparisons"] == 4


def test_the_id_of_something_removed_is_not_given_out_again(api):
    assert api.start(1, 1) == "/sessions/8"
    assert api.attribute(1, name="small") == "/attributes/2"
    constraint = {"attribute_id": 1, "image_id": 2, "relation": "less"}
    assert api.post("/sessions/8/constraints", constraint)["id"] == 5
    assert api.post("/sessions/8/links", {"name": "fourth"})["id"] == 6


def test_a_link_that_was_handed_out_works_and_is_gone_from_the_databases_files(library, api):
    assert api.client.get(RELEASED_LINK).status_code == 200
    if library.settings.database_url is None:
        assert files_with(RELEASED_LINK, library.settings.data_dir) == []
        return
    with library.database.read() as db:
        db.execute(sa.text("CHECKPOINT"))
        file = db.scalar(sa.text("SELECT pg_read_binary_file(pg_relation_filepath('links'))"))
    assert b"Say yes or no." in file and RELEASED_LINK.rpartition("/")[2].encode() not in file


@pytest.mark.parametrize("column", ["regions_store", "unused_regions_store"])
def test_the_count_and_the_name_of_stored_regions_are_kept(tmp_path, column):
    data_dir = shutil.copytree(FORMATS[3] / "data", tmp_path / "data")
    engine = sa.create_engine(f"sqlite:///{data_dir}/morelike.sqlite")
    with engine.begin() as old:
        counts = "regions_held = 5, regions_lacking = 2"
        old.execute(sa.text(f"UPDATE collections SET {column} = 'abc', {counts}"))
    engine.dispose()
    migrated = Library(Settings(data_dir=data_dir))
    in_use = column == "regions_store"
    assert migrated.collection(1).stores == {"regions": Store("abc", 5, 2, in_use)}
    migrated.database.close()
