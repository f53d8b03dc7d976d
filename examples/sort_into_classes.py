"""Teach a classifier, as a user for whom a part of each path is the picture's class.

Start `morelike serve`, press "Try the demo", and then sort the digits, and split them for training:

    python3 examples/sort_into_classes.py --out digits.csv
"""

import argparse
import os
import re
import sys
from typing import Any

import checkout  # noqa: F401

from morelike import Client

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--pattern", default=r"(\d)\D*$", help="a pattern whose group is the class")
parser.add_argument("--out", help="a new .csv, .json or .zip file, with a split of 80, 10 and 10")
parser.add_argument("--collection")
parser.add_argument("--server", default="http://127.0.0.1:8000")
arguments = parser.parse_args()
if arguments.out and os.path.lexists(arguments.out):
    sys.exit(f"{arguments.out} already exists. Give another name.")


def true_class(picture: dict[str, Any]) -> str:
    found = re.search(arguments.pattern, picture["path"])
    return found[1] if found else sys.exit(f"{picture['path']} has no class. Change --pattern.")


client = Client(arguments.server, os.environ.get("MORELIKE_TOKEN"))
collection = client.collection(arguments.collection)
names = sorted({true_class(picture) for picture in collection.pictures()})
classifier = collection.new_classifier("sorted by a script", names, batch_size=10)

for round in range(1, 7):
    classifier.answer((picture, true_class(picture)) for picture in classifier.ask())
    if round in (1, 3, 6):
        results = classifier.results()
        right = sum(picture["class"] == true_class(picture) for picture in results)
        print(f"After {len(classifier.answers())} answers, {right} of {len(results)} are right.")

if arguments.out:
    print(f"Wrote {classifier.export(arguments.out, split=(80, 10, 10))}")
print(f"See it at {classifier.url}")
