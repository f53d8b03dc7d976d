import io
import random
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from morelike.media import decoding, video
from morelike.media.decoding import Unreadable
from morelike.media.frame_choice import MOST_FRAMES
from tests.clips import BLACK, write_clip
from tests.support import noise, put

TYPES = {
    "mp4": "video/mp4",
    "MOV": "video/quicktime",
    "webm": "video/webm",
    "mkv": "video/x-matroska",
    "avi": "video/x-msvideo",
}
SHOTS = [noise(seed) for seed in range(30)]


def read(path):
    """Its header, and each of its frames by second."""
    with path.open("rb") as file:
        source = decoding.open_source(file)
        frames = {frame.second: picture for frame, picture in decoding.frames_of(source, 100)}
        return decoding.header_at(path, source), frames


def distance(one, other):
    return abs(np.asarray(one, float) - np.asarray(other.resize(one.size))).mean()


def shot_of(picture):
    return int(np.argmin([distance(picture, shot) for shot in SHOTS]))


@pytest.mark.parametrize("suffix", TYPES)
def test_each_shot_gives_one_frame_and_a_black_opening_none(tmp_path, suffix):
    path = write_clip(tmp_path / f"a.{suffix}", [BLACK, BLACK, BLACK, *SHOTS[:3]])
    header, frames = read(path)
    assert (header.width, header.height, header.duration) == (96, 64, 6)
    assert header.media_type == TYPES[suffix]
    shown = {int(second): shot_of(picture) for second, picture in frames.items()}
    assert shown == {3: 0, 4: 1, 5: 2} and len(frames) == 3
    with path.open("rb") as file:
        assert decoding.decode(file, 100).picture == next(iter(frames.values()))
        for second, picture in frames.items():
            assert decoding.decode(file, 100, at=second).picture == picture
        assert shot_of(decoding.decode(file, 100, at=1e6).picture) == 2


@settings(max_examples=10)
@given(lengths=st.lists(st.integers(2, 5), min_size=1, max_size=5), apart=st.integers(1, 100))
def test_shots_are_found_wherever_the_key_frames_lie(tmp_path, lengths, apart):
    seconds = [shot for shot, length in enumerate(lengths) for _ in range(length)]
    _, frames = read(write_clip(tmp_path / "a.mp4", [SHOTS[s] for s in seconds], g=str(apart)))
    assert [seconds[int(at)] for at in sorted(frames)] == [*range(len(lengths))]
    assert all(shot_of(picture) == seconds[int(at)] for at, picture in frames.items())


def test_a_long_clip_is_sampled_all_through_by_its_key_frames(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "_CHEAP", 0)
    monkeypatch.setattr(video, "_AFFORDABLE", 10 * video._LEAST_COST)
    header, frames = read(write_clip(tmp_path / "a.mp4", SHOTS, 10, rate=1, g="5"))
    assert header.duration == 300 and len(frames) == MOST_FRAMES and max(frames) > 250
    assert all(shot_of(picture) == at // 10 for at, picture in frames.items())


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_clip_is_turned_as_a_player_turns_it(tmp_path, degrees, mirrored):
    turn = lambda stream: stream.set_display_rotation(degrees, hflip=mirrored)  # noqa: E731
    header, frames = read(write_clip(tmp_path / "a.mov", SHOTS[:1], prepare=turn))
    upright = SHOTS[0].resize((96, 64)).rotate(degrees, expand=True)
    upright = upright.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else upright
    assert (header.width, header.height) == upright.size
    assert all(
        each.size == upright.size and distance(each, upright) < 6 for each in frames.values()
    )


def test_pixels_that_are_not_square_are_stretched(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    header, frames = read(write_clip(tmp_path / "a.mp4", SHOTS[:1], prepare=widen))
    assert {(header.width, header.height), *(each.size for each in frames.values())} == {(144, 64)}


NOON = {"creation_time": "2021-06-05T12:00:00Z"}
APPLE = "com.apple.quicktime."


@pytest.mark.parametrize(
    ("name", "said", "expected"),
    [
        ("a.mov", NOON | {f"{APPLE}creationdate": "2021-06-05T21:00:00+0900"}, "2021-06-05 21:00"),
        ("a.mp4", NOON | {"com.samsung.android.utc_offset": "-0400"}, "2021-06-05 08:00"),
        ("a.mkv", NOON, f"{datetime(2021, 6, 5, 12, tzinfo=UTC).astimezone():%F %R}"),
        ("VID-20190203-WA0001.mp4", {"creation_time": "1970-01-01T00:00:09Z"}, "2019-02-03 00:00"),
    ],
)
def test_the_recordings_date_is_on_the_cameras_clock(tmp_path, name, said, expected):
    camera = {f"{APPLE}make": "Apple", f"{APPLE}model": "iPhone 12"}
    header, _ = read(write_clip(tmp_path / name, SHOTS[:1], said=said | camera))
    assert (f"{header.taken_at:%F %R}", header.camera) == (expected, "Apple iPhone 12")


def test_a_recording_with_no_stated_length_is_measured(tmp_path):
    header, frames = read(write_clip(tmp_path / "a.webm", SHOTS[:3], muxing={"live": "1"}))
    assert (header.duration, len(frames)) == (3, 3)


@pytest.mark.parametrize("suffix", TYPES)
def test_damage_gives_a_reason_and_never_another_error(tmp_path, suffix):
    whole = write_clip(tmp_path / f"a.{suffix}", SHOTS[:6]).read_bytes()
    with pytest.raises(Unreadable, match="damaged or cut short"):
        read(put(tmp_path, f"cut.{suffix}", whole[: len(whole) // 2]))
    draws = random.Random(0)
    for _ in range(10):
        content = bytearray(whole)
        for _ in range(20):
            content[draws.randrange(12, len(content))] = draws.randrange(256)
        with suppress(Unreadable):
            read(put(tmp_path, f"b.{suffix}", bytes(content)))


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile real.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.mp4\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed_to_other_files(tmp_path, monkeypatch, text):
    monkeypatch.chdir(write_clip(tmp_path / "real.mp4", SHOTS[:1]).parent)
    with pytest.raises(Unreadable, match="not an MP4, MOV, WebM, MKV or AVI"):
        read(put(tmp_path, "list.mp4", text.encode()))


def test_sound_alone_is_refused_and_so_is_a_clip_as_an_upload(tmp_path):
    with av.open(str(tmp_path / "sound.mp4"), "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.rate = 8000
        container.mux([*stream.encode(frame), *stream.encode()])
    with pytest.raises(Unreadable, match="only sound"):
        read(tmp_path / "sound.mp4")
    with pytest.raises(Unreadable, match="not a picture"):
        decoding.decode(io.BytesIO(write_clip(tmp_path / "a.mp4", SHOTS[:1]).read_bytes()), 100)
