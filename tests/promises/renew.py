"""Writes today's OpenAPI document to the snapshot, unless that would break a client."""

import json
import sys
import tempfile

from morelike.library.library import Library
from morelike.settings import Settings
from morelike.web.factory import create_app
from tests.promises.compatibility import SNAPSHOT, breaks

with tempfile.TemporaryDirectory() as folder:
    document = create_app(Library(Settings(data_dir=folder, database_url=None))).openapi()
if broken := list(breaks(json.loads(SNAPSHOT.read_text()), document)):
    sys.exit("\n".join(broken))
SNAPSHOT.write_text(json.dumps(document, indent=1, sort_keys=True) + "\n")
