"""Connects to PostgreSQL, and says what is wrong with a URL without ever showing its password."""

import re
from typing import Any

import sqlalchemy as sa

from morelike.errors import UserError

_SETTING = "MORELIKE_DATABASE_URL"
_SHAPE = "must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
# A failed connection has no error code, so its cause can only be told from its words.
_WAYS_OUT = {
    "authentication failed|no password supplied": f"Correct the user or the password in {_SETTING}",
    'role ".*" (does not exist|is not permitted)': f"Correct the user in {_SETTING}",
    'database ".*" does not exist': f"Create that database, or correct its name in {_SETTING}",
    "pg_hba.conf": "Allow this user and this machine in the server's pg_hba.conf",
    "permission denied": f"Make the user in {_SETTING} the owner of the database",
    "read-only transaction": f"Give a database that can be written to in {_SETTING}",
    'relation ".*" already exists': f"Another program uses it. Give an empty one in {_SETTING}",
    "resolve host|translate host": f"Correct the host's name in {_SETTING}",
    "refused|timeout expired|invalid response|closed the connection|No such file": (
        f"Check that PostgreSQL runs, and that {_SETTING} has its host and its port"
    ),
    "invalid (connection option|.* value)|bad value for|SSL was required": (
        f"Correct the options after the ? in {_SETTING}"
    ),
    "": f"Check that it runs and has room, and that {_SETTING} is right",
}


class Postgres:
    begin_reading = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
    # Allow one writer at a time, as SQLite does, so that operations need no locking of their own.
    begin_writing = "SELECT pg_advisory_xact_lock(hashtext('morelike'))"
    choose_another = f"give an empty database in {_SETTING}"
    before_migrating = after_migrating = ()

    def __init__(self, address: str) -> None:
        url = _parsed(address)
        self.name = url.set(query={}).render_as_string(hide_password=True)
        url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
        try:
            self.engine = sa.create_engine(
                url, max_overflow=-1, pool_pre_ping=True, isolation_level="READ COMMITTED"
            )
        except ImportError:
            raise UserError("PostgreSQL needs morelike's postgres extra. Install it.") from None
        except sa.exc.ArgumentError:
            raise UserError(f"{_SETTING} has a bad host or port after its ?. Correct it.") from None
        sa.event.listen(self.engine, "connect", self._check_encoding, insert=True)

    @staticmethod
    def way_out(reason: str) -> str:
        return next(way_out for words, way_out in _WAYS_OUT.items() if re.search(words, reason))

    def _check_encoding(self, connection: Any, _record: Any) -> None:
        # With this one, the driver gives bytes for all text, and nothing can be read.
        if connection.info.parameter_status("client_encoding") == "SQL_ASCII":
            raise UserError(
                f"The database {self.name} has the encoding SQL_ASCII. Make one with “createdb "
                f"--encoding UTF8 --template template0”, and give it in {_SETTING}."
            )


def _parsed(address: str) -> sa.URL:
    """No message quotes the address, because any part of a malformed one may be its password."""
    if not re.match(r"postgres(ql)?(\+\w+)?://", address):
        raise UserError(f"{_SETTING} {_SHAPE}. Unset it to use SQLite.")
    # The rest of such a password would be taken for the host, which messages do show.
    if re.match(r"[^/]*//[^:/]*:[^@]*@.*@", address, re.DOTALL):
        raise UserError(
            f"{_SETTING} has more than one @. Write each as %40, except the one before the host."
        )
    try:
        url = sa.make_url(address)
    except ValueError:
        url = None
    if url is None or not (url.port is None or 0 < url.port < 2**16):
        raise UserError(f"{_SETTING} {_SHAPE}. Its @HOST is missing, or its port is not valid.")
    if "password=" in f"{url.host} {url.database} {[*url.query.values()]}":
        raise UserError(
            f"{_SETTING} has password= in the wrong place. Put ? before its first option, and & "
            "before each other one."
        )
    return url
