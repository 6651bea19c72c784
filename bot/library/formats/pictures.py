"""Portraits, and the card data that PNG files carry in their text chunks."""

import base64
import io
import re
import struct
import zlib
from collections.abc import Iterator

from PIL import Image, ImageOps

from bot.library.formats import limits

PNG = b"\x89PNG\r\n\x1a\n"

_OTHER_PICTURE = re.compile(rb"\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(avif|heic)", re.DOTALL)
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_KEYWORDS = (b"ccv3", b"chara", b"naidata")  # best first; the last marks a NovelAI lorebook


def is_picture(data: bytes) -> bool:
    return data.startswith(PNG) or _OTHER_PICTURE.match(data) is not None


def embedded_json(picture: bytes) -> Iterator[bytes]:
    """The JSON in a picture, best first. Pillow is no help here: it misses chunks that follow the pixels."""
    found = {}
    for kind, body in _chunks(picture):
        if kind in _TEXT_CHUNKS:
            keyword, _, rest = body.partition(b"\0")
            found[keyword.lower()] = kind, rest
    for keyword in _KEYWORDS:
        if keyword in found:
            try:
                text = _chunk_text(*found[keyword])
                yield text if text.lstrip().startswith(b"{") else _unbase64(text)
            except (ValueError, zlib.error):
                yield b""  # present, but damaged


def with_cards(png: bytes, cards: dict[str, bytes]) -> bytes:
    """`png` with each card's JSON under its keyword, just before the end, where SillyTavern puts it."""
    chunks = [chunk for chunk in _chunks(png) if chunk[0] not in (*_TEXT_CHUNKS, b"IEND")]
    texts = [(b"tEXt", keyword.encode() + b"\0" + base64.b64encode(card)) for keyword, card in cards.items()]
    return _png([*chunks, *texts, (b"IEND", b"")])


def portrait_from(picture: bytes) -> bytes | None:
    """A small PNG of the pixels alone, or None where the picture is unreadable or too large."""
    try:
        if picture.startswith(PNG):  # Pillow refuses a PNG with a long compressed text
            picture = _png([chunk for chunk in _chunks(picture) if chunk[0] not in _TEXT_CHUNKS])
        with Image.open(io.BytesIO(picture), formats=("PNG", "JPEG", "WEBP", "GIF", "AVIF")) as source:
            if source.width * source.height > limits.MAX_PIXELS:
                return None
            image = ImageOps.exif_transpose(source).convert("RGBA" if source.has_transparency_data else "RGB")
    except Exception:  # Pillow's decoders raise many kinds, and a bad picture must not fail a good card
        return None
    image.thumbnail((limits.PORTRAIT_SIDE, limits.PORTRAIT_SIDE))
    image.info.clear()
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def portrait_from_uri(uri: str) -> bytes | None:
    """Only a `data:` URI holds its picture. No address is ever fetched."""
    if not uri.startswith("data:"):
        return None
    try:
        return portrait_from(_unbase64(uri.partition(",")[2].encode()))
    except ValueError:
        return None


def _unbase64(text: bytes) -> bytes:
    return base64.urlsafe_b64decode(text + b"==")  # takes either alphabet, padded or not


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    position, count = len(PNG), 0
    while png.startswith(PNG) and position + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, position)
        yield kind, png[position + 8 : position + 8 + length]
        position += length + 12
        count += 1
        limits.check_count(count, limits.MAX_PIECES, "PNG chunks")


def _png(chunks: list[tuple[bytes, bytes]]) -> bytes:
    return PNG + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)) for kind, body in chunks
    )


def _chunk_text(kind: bytes, body: bytes) -> bytes:
    if kind == b"zTXt":
        return _inflate(body[1:])
    if kind == b"iTXt":
        _language, _translation, text = body[2:].split(b"\0", 2)
        return _inflate(text) if body[0] else text
    return body


def _inflate(data: bytes) -> bytes:
    text = zlib.decompressobj().decompress(data, limits.MAX_DOCUMENT_BYTES + 1)
    limits.check_size(len(text), limits.MAX_DOCUMENT_BYTES, "The card in this picture")
    return text
