"""Writes real clips, shot by shot."""

import av
from PIL import Image

CODECS = {".webm": "libvpx", ".avi": "mpeg4"}
BLACK = Image.new("RGB", (8, 8))


def write_clip(
    path, shots, seconds=1, size=(96, 64), rate=5, said=None, prepare=None, muxing=None, **options
):
    """Each shot is a picture that lasts `seconds`. `options` go to the codec.

    As in a camera's file, key frames pay no heed to the cuts.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    muxing = {"movflags": "use_metadata_tags+faststart", **(muxing or {})}
    codec = options.pop("codec", CODECS.get(path.suffix.lower(), "libx264"))
    options = {"preset": "veryfast", "sc_threshold": "0", "b": "1M", **options}
    with av.open(str(path), "w", container_options=muxing) as container:
        container.metadata.update(said or {})
        stream = container.add_stream(codec, rate, options)
        (stream.width, stream.height), stream.thread_count = size, 1
        if prepare:
            prepare(stream)
        count = 0
        for shot in shots:
            frame = av.VideoFrame.from_image(shot.resize(size)).reformat(format=stream.pix_fmt)
            for _ in range(round(seconds * rate)):
                frame.pts, count = count, count + 1
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
