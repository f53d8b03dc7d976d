"""What people do to a photograph before they save it again."""

import io

from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps


def _cropped(picture, left, top, right, bottom):
    width, height = picture.size
    return picture.crop((left * width, top * height, right * width, bottom * height))


def _straightened(picture):
    return _cropped(picture.rotate(3, Image.Resampling.BICUBIC), 0.04, 0.04, 0.96, 0.96)


def _warmer(picture):
    warmed = picture.convert("RGB", (1.12, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.85, 0))
    return ImageEnhance.Color(warmed).enhance(1.4)


def _signed(picture):
    signed, (width, height) = picture.copy(), picture.size
    ImageDraw.Draw(signed).text((width * 0.05, height * 0.85), "© A. Name", font_size=height / 12)
    return signed


def _brighter(picture):
    return ImageEnhance.Brightness(picture).enhance(1.4)


LIGHT = {
    "half the size": lambda picture: picture.reduce(2),
    "brighter": _brighter,
    "more contrast": lambda picture: ImageEnhance.Contrast(picture).enhance(1.4),
    "warmer": _warmer,
    "sharpened": lambda picture: picture.filter(ImageFilter.UnsharpMask(2, 120)),
    "straightened": _straightened,
    "trimmed": lambda picture: _cropped(picture, 0.07, 0.02, 0.97, 0.92),
}
HEAVY = {
    "black and white": lambda picture: ImageOps.autocontrast(picture.convert("L"), 1),
    "signed": _signed,
    "framed": lambda picture: ImageOps.expand(picture, max(picture.size) // 20, "white"),
    "turned": lambda picture: picture.transpose(Image.Transpose.ROTATE_90),
    "mirrored": ImageOps.mirror,
    "square": lambda picture: ImageOps.fit(picture, (min(picture.size),) * 2),
    "cropped to a third": lambda picture: _cropped(picture, 0.3, 0.15, 0.87, 0.73),
    "several at once": lambda picture: _cropped(
        _warmer(_brighter(_straightened(picture))), 0.05, 0.15, 0.85, 0.9
    ),
}


def saved(picture):
    content = io.BytesIO()
    picture.save(content, "JPEG", quality=85)
    return content.getvalue()
