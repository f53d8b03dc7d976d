"""Each way in which MORELIKE_DATABASE_URL can be wrong. Every password here holds "unsaid"."""

import socket
import threading

import psycopg
import pytest

from morelike.errors import UserError
from morelike.storage.connection import Database


@pytest.fixture
def refusal(tmp_path):
    def refusal(url):
        with pytest.raises(UserError) as raised:
            Database(tmp_path / "db", url)
        message = str(raised.value)
        assert "unsaid" not in message and "\n" not in message and "has room" not in message
        return message

    return refusal


def execute(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("me:unsaid@127.0.0.1/db", "must look like"),
        ("mysql://me:unsaid@127.0.0.1/db", "must look like"),
        ("sqlite:///unsaid.db", "Unset it to use SQLite"),
        ("host=127.0.0.1 password=unsaid", "must look like"),
        ("postgresql://me:unsaid/db", "@HOST is missing"),
        ("postgresql://me:unsaid@127.0.0.1:port/db", "port is not valid"),
        ("postgresql://me:unsaid@127.0.0.1:70000/db", "port is not valid"),
        ("postgresql://me:unsaid@/db?host=127.0.0.1&port=x", "bad host or port"),
        ("postgresql://me@127.0.0.1/db&password=unsaid", "wrong place"),
        ("postgresql://me@127.0.0.1/db?sslmode=require?password=unsaid", "wrong place"),
        ("postgresql://me:a@unsaid@127.0.0.1/db", "%40"),
        ("postgresql://me:a@unsaid/b?c@127.0.0.1/db", "%40"),
    ],
)
def test_a_malformed_url_is_refused_before_any_connection(refusal, monkeypatch, url, cause):
    monkeypatch.delattr(psycopg, "connect")
    assert cause in refusal(url)


def test_an_unknown_host_is_named(refusal, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert "Correct the host's name" in refusal("postgresql://me:unsaid@nowhere.invalid/db")


def test_a_port_that_is_closed_or_another_programs_is_named(refusal):
    def answer_as_a_web_server():
        with server.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        url = f"postgresql://me:unsaid@127.0.0.1:{server.getsockname()[1]}/db"
        assert "its host and its port" in refusal(url)
        server.listen()
        threading.Thread(target=answer_as_a_web_server, daemon=True).start()
        assert "its host and its port" in refusal(url)


def test_what_the_server_refuses_gets_its_own_way_out(refusal, postgres):
    url = postgres.new_database()
    execute(url, "CREATE ROLE reader LOGIN", "CREATE ROLE guarded LOGIN PASSWORD 'right'")
    execute(url, "REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    for wrong, way_out in [
        (url.replace("owner", "guarded"), "Correct the user or the password"),
        (url.replace("owner:unsaid", "guarded") + "?password=unsaid", "or the password"),
        (url.replace("owner", "absent"), "Correct the user in"),
        (url.replace("owner", "reader"), "the owner of the database"),
        (url + "_absent", "Create that database"),
        (url + "?pasword=unsaid", "Correct the options"),
        (url + "?sslmode=always", "Correct the options"),
        (url + "?sslmode=require", "Correct the options"),
        (url + "?connect_timeout=soon", "Correct the options"),
        (url + "?options=-cdefault_transaction_read_only%3Don", "can be written to"),
    ]:
        assert way_out in refusal(wrong)


def test_a_database_that_morelike_cannot_use_is_refused(refusal, postgres):
    url = postgres.new_database()
    execute(url, "CREATE TABLE images (id int)")
    assert "Another program uses it" in refusal(url)
    execute(url, "CREATE TABLE alembic_version AS SELECT 'ae1027a6acf' AS version_num")
    assert "belongs to another program" in refusal(url)
    execute(url, "CREATE DATABASE bytes ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    assert "--encoding UTF8" in refusal(f"{url.rpartition('/')[0]}/bytes")
