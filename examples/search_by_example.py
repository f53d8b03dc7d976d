"""Teach a search, as a user who wants the pictures whose paths match a pattern.

Start `morelike serve`, press "Try the demo", and then:

    python3 examples/search_by_example.py "*-8.jpg"
"""

import argparse
import os
import sys
from fnmatch import fnmatch

import checkout  # noqa: F401

from morelike import Client

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pattern", nargs="?", default="*-8.jpg")
parser.add_argument("--collection")
parser.add_argument("--server", default="http://127.0.0.1:8000")
arguments = parser.parse_args()

client = Client(arguments.server, os.environ.get("MORELIKE_TOKEN"))
collection = client.collection(arguments.collection)
pictures = collection.pictures()
wanted = {picture["id"] for picture in pictures if fnmatch(picture["path"], arguments.pattern)}
if not wanted:
    sys.exit(f"No path matches {arguments.pattern}. The paths are {pictures}.")

search = collection.new_search(like=min(wanted))
for round in range(4):
    if round:
        search.answer((picture, picture["id"] in wanted) for picture in search.ask())
    top = search.results()[: len(wanted)]
    right = sum(picture["id"] in wanted for picture in top)
    print(f"After {round} rounds, {right} of the top {len(top)} are right.")

print(f"See it at {search.url}")
