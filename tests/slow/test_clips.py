"""The figures of clips in docs/benchmarks.md. Run with -s to see them."""

import csv
import json
import os
import shutil
import subprocess
from collections import Counter

import av
import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.clips import write_clip
from tests.slow.conftest import DATA_DIR
from tests.support import COMMAND, average_precision

pytestmark = pytest.mark.slow
SHOTS, SECONDS = 5, 4


def coco_clips(data_sets, folder):
    """Each clip's name, with the rows of its photographs."""
    with (data_sets / "coco/table.csv").open() as table:
        rows = list(csv.DictReader(table))
    order = np.random.default_rng(0).permutation(len(rows))[: len(rows) // SHOTS * SHOTS]
    clips = {
        f"{number:03}.mp4": [rows[at] for at in some]
        for number, some in enumerate(order.reshape(-1, SHOTS))
    }
    for name, own in clips.items():
        if not (folder / name).exists():
            photos = (Image.open(data_sets / "coco/images" / row["path"]) for row in own)
            shots = [ImageOps.pad(photo.convert("RGB"), (640, 480)) for photo in photos]
            write_clip(folder / name, shots, SECONDS, (640, 480), crf="23", b="0", g="250")
    return clips


def write_long_clip(data_sets, path, scratch):
    """Ten minutes of 1080p at 30 frames a second: eight pans over photographs, again and again."""
    with av.open(str(scratch), "w") as container:
        options = {"preset": "superfast", "b": "8M", "g": "250", "sc_threshold": "0"}
        stream = container.add_stream("libx264", 30, options)
        stream.width, stream.height = 1920, 1080
        for file in sorted((data_sets / "coco/images").iterdir())[:8]:
            wide = np.asarray(Image.open(file).convert("RGB").resize((2420, 1080)))
            for left in range(0, 500, 2):
                part = np.ascontiguousarray(wide[:, left : left + 1920])
                container.mux(stream.encode(av.VideoFrame.from_ndarray(part)))
        container.mux(stream.encode())
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as target:
        for turn in range(9):
            with av.open(str(scratch)) as source:
                own = source.streams.video[0]
                stream = target.streams[0] if turn else target.add_stream_from_template(own)
                for packet in filter(lambda each: each.size, source.demux(own)):
                    packet.pts += turn * own.duration
                    packet.dts += turn * own.duration
                    packet.stream = stream
                    target.mux(packet)
    return path


def indexed(folder, name, data_dir):
    """The collection's id, and the processor time and megabytes that the command took."""
    command = [*COMMAND, "index", folder, "--name", name, "--json", "--data-dir", data_dir]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        id, (_, _, used) = json.load(process.stdout)["id"], os.wait4(process.pid, 0)
    return id, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def test_words_find_clips_as_they_find_their_photographs(server, collection, data_sets):
    clips = coco_clips(data_sets, DATA_DIR / "coco-clips")
    own, photographs = (
        indexed(DATA_DIR / "coco-clips", "coco-clips", DATA_DIR)[0],
        collection("coco"),
    )
    words = {row["path"]: row["keywords"].split() for rows in clips.values() for row in rows}
    counts, maps, places = Counter(word for each in words.values() for word in each), [], []

    def results(id, word):
        session = server.start(id, query={"text": word.replace("-", " ")})
        found = server.items(f"{session}/results")
        server("DELETE", session)
        return found

    for word in (word for word, count in counts.items() if count >= 5):
        shows = {name: [word in words[row["path"]] for row in rows] for name, rows in clips.items()}
        stills = [each["path"] for each in results(photographs, word) if each["path"] in words]
        ideal = sorted(
            clips, key=lambda name: min(stills.index(row["path"]) for row in clips[name])
        )
        found = results(own, word)
        maps.append(
            [
                average_precision([any(shows[each["path"]]) for each in found]),
                average_precision([word in words[path] for path in stills]),
                average_precision([any(shows[name]) for name in ideal]),
            ]
        )
        # A clip is found if it is among the first R, where R clips show the thing.
        first = found[: sum(map(any, shows.values()))]
        places += [
            shows[each["path"]][int(each["at"] // SECONDS)]
            for each in first
            if any(shows[each["path"]])
        ]
    of_clips, of_photographs, by_photographs = np.mean(maps, axis=0)
    print(len(maps), of_clips, of_photographs, by_photographs, len(places), np.mean(places))
    assert of_clips >= 0.9 * max(of_photographs, by_photographs) and np.mean(places) >= 0.9


def test_ten_minutes_cost_less_than_a_hundred_photographs(data_sets, tmp_path):
    write_long_clip(data_sets, tmp_path / "clip/long.mp4", tmp_path / "part.mp4")
    (tmp_path / "photographs").mkdir()
    for file in sorted((data_sets / "coco/images").iterdir())[:100]:
        shutil.copy(file, tmp_path / "photographs")
    clip, photographs = (
        indexed(tmp_path / name, name, tmp_path / "data")[1:] for name in ("clip", "photographs")
    )
    print(clip, photographs)
    assert clip[0] <= photographs[0] and clip[1] <= photographs[1] + 200


def test_answers_on_clips_teach(server, data_sets):
    """From one photograph, with a user who says yes if any shot shows the thing."""
    clips = coco_clips(data_sets, DATA_DIR / "coco-clips")
    own = indexed(DATA_DIR / "coco-clips", "coco-clips", DATA_DIR)[0]
    words = Counter(w for rows in clips.values() for row in rows for w in row["keywords"].split())
    maps = []
    for word in (word for word, count in words.items() if 10 <= count <= 25):
        rows = {
            n: [row for row in own if word in row["keywords"].split()] for n, own in clips.items()
        }
        source = next(name for name in rows if rows[name])
        photograph = (data_sets / "coco/images" / rows[source][0]["path"]).read_bytes()
        session = server.start(own, query={"upload_ids": [server.upload(photograph).json()["id"]]})
        rankings = [server.items(f"{session}/results")]
        for _ in range(2):
            server.answer_batch(session, lambda clip, rows=rows: rows[clip["path"]])
        rankings.append(server.items(f"{session}/results"))
        server("DELETE", session)
        asked = {each["path"] for each in rankings[1] if each["label"]} | {source}
        hits = [
            [bool(rows[c["path"]]) for c in each if c["path"] not in asked] for each in rankings
        ]
        maps += [[*map(average_precision, hits)]] if any(hits[0]) else []
    before, after = np.mean(maps, axis=0)
    print(len(maps), before, after)
    assert after > before
