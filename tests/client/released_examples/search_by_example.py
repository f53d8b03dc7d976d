"""Drive a search over REST, as a user who wants the pictures whose paths match a pattern.

Start `morelike serve`, press "Try the demo", and then:

    python3 examples/search_by_example.py "*-8.jpg"
"""

import argparse
import sys
from fnmatch import fnmatch

from client import Client

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pattern", nargs="?", default="*-8.jpg")
parser.add_argument("--collection")
parser.add_argument("--server", default="http://127.0.0.1:8000")
arguments = parser.parse_args()

api = Client(arguments.server)
collection_id = api.collection_id(arguments.collection)
images = api.call(f"/collections/{collection_id}/images?limit=10000")["items"]
wanted = {image["id"] for image in images if fnmatch(image["path"], arguments.pattern)}
if not wanted:
    sys.exit(f"No path matches {arguments.pattern}. The paths look like {images[0]['path']}.")

query = {"image_ids": [min(wanted)]}
session_id = api.call("/sessions", {"collection_id": collection_id, "query": query})["id"]
session = f"/sessions/{session_id}"

for round in range(4):
    if round:
        batch = api.call(f"{session}/batch")["items"]
        labels = [{"image_id": image["id"], "relevant": image["id"] in wanted} for image in batch]
        api.call(f"{session}/labels", {"labels": labels})
    top = api.call(f"{session}/results?limit={len(wanted)}")["items"]
    right = sum(image["id"] in wanted for image in top)
    print(f"After {round} rounds, {right} of the top {len(top)} are right.")

print(f"See it at {api.server}{session}")
