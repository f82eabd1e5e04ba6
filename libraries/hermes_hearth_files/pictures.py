"""Pictures, through Pillow. They have no text, and are drawn again for a model to look at."""

import io
from functools import partial

from PIL import Image, ImageOps, ImageStat

from .pages import MAX_PICTURE_PIXELS, TOO_LARGE, Content, Page, Unreadable

_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP")  # some others start outside programs
_NEARLY_WHITE = 230


def pages(data: bytes) -> list[Page]:
    try:
        picture = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise Unreadable(TOO_LARGE) from None
    count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    return [
        Page(lambda: Content("", pictured=True), partial(_draw, picture, index))
        for index in range(count)
    ]


def _draw(picture: Image.Image, index: int) -> bytes:
    picture.seek(index)
    return as_jpeg(ImageOps.exif_transpose(picture))


def as_jpeg(picture: Image.Image) -> bytes:
    if picture.mode.startswith("I;16"):  # converting would clip a scan's greys to white
        picture = picture.convert("I").point(lambda value: value / 257)
    picture = picture.convert("RGBA")
    picture.thumbnail((MAX_PICTURE_PIXELS, MAX_PICTURE_PIXELS))
    # White writing on a clear ground needs dark paper.
    ink = ImageStat.Stat(picture.convert("L"), picture.getchannel("A"))
    colour = "black" if ink.count[0] and ink.extrema[0][0] > _NEARLY_WHITE else "white"
    paper, written = Image.new("RGB", picture.size, colour), io.BytesIO()
    paper.paste(picture, mask=picture)
    paper.save(written, "JPEG", quality=85)
    return written.getvalue()
