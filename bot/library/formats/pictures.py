"""Portraits, pictures for a model, and the card data that PNG and WebP files carry."""

import base64
import io
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from PIL import Image, ImageOps

from bot.errors import BadFileError
from bot.library.formats import limits

PNG = b"\x89PNG\r\n\x1a\n"

_OTHER_PICTURE = re.compile(rb"\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(avif|heic)", re.DOTALL)
_PILLOW_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF")
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"eXIf", b"IDAT")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_KEYWORDS = (b"ccv3", b"chara", b"naidata")  # best first; the last marks a NovelAI lorebook
# The user comment holds the JSON, or its bytes as a list of numbers, of which the first is that of `{`.
_EXIF_CARD = re.compile(rb'(?P<numbers>123(?:,[0-9]{1,3})++)|(?P<json>\{\s*+"[^\0]*+)')
_BACKYARD_CARD = re.compile(rb'\{"character":|eyJjaGFyYWN0ZXIi')  # its start, plain and in base64
_LONGEST_EXIF = 64 * 1024  # of an ordinary picture
_MOST_EXIF_SEGMENTS = 3
_LONGEST_KEYWORD = 80
_MODEL_SIDE = 768  # pixels, beyond which providers charge much more
_CARD = "The card in this picture"


@dataclass(frozen=True, slots=True)
class _Chunk:
    """Where one of a PNG's chunks has its body."""

    kind: bytes
    start: int
    length: int

    def read(self, file: IO[bytes]) -> bytes:
        file.seek(self.start)
        return file.read(self.length)


def is_picture(file: IO[bytes]) -> bool:
    file.seek(0)
    start = file.read(16)
    return start.startswith(PNG) or _OTHER_PICTURE.match(start) is not None


def embedded_json(picture: IO[bytes]) -> Iterator[bytes]:
    """The JSON in a picture, best first. Pillow is no help here: it misses chunks that follow the pixels."""
    if not is_png(picture):
        yield from _json_in_exif(picture)
    by_keyword = {}
    for chunk in _chunks(picture):
        if chunk.kind in _TEXT_CHUNKS:
            picture.seek(chunk.start)
            keyword = picture.read(min(chunk.length, _LONGEST_KEYWORD)).partition(b"\0")[0]
            by_keyword[keyword.lower()] = chunk
    for keyword in _KEYWORDS:
        if keyword in by_keyword:
            yield _json_in(by_keyword[keyword], picture)


def is_backyard_picture(picture: IO[bytes]) -> bool:
    """Whether a PNG's EXIF holds a character in Backyard AI's older format."""
    for chunk in _chunks(picture):
        if chunk.kind == b"eXIf":
            picture.seek(chunk.start)
            return _BACKYARD_CARD.search(picture.read(_LONGEST_EXIF)) is not None
    return False


def with_cards(png: bytes, cards: dict[str, bytes]) -> bytes:
    """`png` with each card's JSON under its keyword, just before the end, where SillyTavern puts it."""
    texts = [(b"tEXt", keyword.encode() + b"\0" + base64.b64encode(card)) for keyword, card in cards.items()]
    return _rebuilt(io.BytesIO(png), texts)


def portrait_from(picture: bytes | IO[bytes]) -> bytes | None:
    """A small PNG of the pixels alone, or None where the picture is unreadable or too large."""
    image = _thumbnail(picture, limits.PORTRAIT_SIDE)
    return _encoded(image, "PNG") if image else None


def read_portrait(picture: bytes | IO[bytes]) -> bytes:
    """The portrait in a file that is meant as one. Raises BadFileError where there is none."""
    portrait = portrait_from(picture)
    if not portrait:
        raise unreadable_picture()
    return portrait


def jpeg_for_model(picture: bytes) -> bytes:
    """A small JPEG of the pixels alone, on white. Raises BadFileError where the picture is unreadable or too large."""
    image = _thumbnail(picture, _MODEL_SIDE)
    if not image:
        raise unreadable_picture()
    white = Image.new("RGBA", image.size, "white")
    return _encoded(Image.alpha_composite(white, image.convert("RGBA")).convert("RGB"), "JPEG")


def unreadable_picture() -> BadFileError:
    return BadFileError(
        "I cannot read this file as a picture. Use a PNG, JPEG, WebP or GIF of at most "
        f"{limits.MAX_PICTURE_BYTES // limits.MB} MB and {limits.MAX_PIXELS // 1_000_000} megapixels."
    )


def _thumbnail(picture: bytes | IO[bytes], side: int) -> Image.Image | None:
    """The picture within a square of that side. Its bytes and pixels are counted before it is decoded."""
    file = io.BytesIO(picture) if isinstance(picture, bytes) else picture
    try:
        if is_png(file):  # Pillow refuses a PNG with a long compressed text
            file = io.BytesIO(_rebuilt(file))
        limits.check_size(file.seek(0, io.SEEK_END), limits.MAX_PICTURE_BYTES, "This picture")
        file.seek(0)
        if file.read().count(b"Exif\0\0") > _MOST_EXIF_SEGMENTS:  # Pillow joins a JPEG's, and parses them on opening
            return None
        with Image.open(file, formats=_PILLOW_FORMATS) as source:
            if source.width * source.height > limits.MAX_PIXELS:
                return None
            mode = "RGBA" if source.has_transparency_data else "RGB"
            image = source if source.mode == mode else source.convert(mode)
            image.thumbnail((side, side))
            if len(image.info.get("exif", b"")) > _LONGEST_EXIF:
                del image.info["exif"]
            image = ImageOps.exif_transpose(image)
    except Exception:  # Pillow's decoders raise many kinds, and a bad picture must not fail a good card
        return None
    image.info.clear()
    return image


def _encoded(image: Image.Image, format: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format)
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


def is_png(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(len(PNG)) == PNG


def _chunks(file: IO[bytes]) -> list[_Chunk]:
    """A PNG's chunks, found without reading their bodies. Any other picture has none."""
    chunks: list[_Chunk] = []
    if not is_png(file):
        return chunks
    while len(header := file.read(8)) == 8:
        length, kind = struct.unpack(">I4s", header)
        chunks.append(_Chunk(kind=kind, start=file.tell(), length=length))
        limits.check_count(len(chunks), limits.MAX_PIECES, "chunks in this PNG")
        file.seek(length + 4, io.SEEK_CUR)  # past the body and its checksum
    return chunks


def _rebuilt(png: IO[bytes], added: Sequence[tuple[bytes, bytes]] = ()) -> bytes:
    """A PNG of just the pixels of another, and the added chunks, each a kind and a body."""
    kept = [chunk for chunk in _chunks(png) if chunk.kind in _PIXEL_CHUNKS]
    limits.check_size(sum(chunk.length for chunk in kept), limits.MAX_PICTURE_BYTES, "This picture")
    chunks = [*((chunk.kind, chunk.read(png)) for chunk in kept), *added, (b"IEND", b"")]
    return PNG + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)) for kind, body in chunks
    )


def _json_in(chunk: _Chunk, file: IO[bytes]) -> bytes:
    """Empty if the chunk is damaged."""
    stored_length = min(chunk.length, file.seek(0, io.SEEK_END) - chunk.start)
    limits.check_size(stored_length, limits.MAX_DOCUMENT_BYTES, _CARD)
    file.seek(chunk.start)
    try:
        text = _chunk_text(chunk.kind, file.read(stored_length).partition(b"\0")[2])
        return text if text.lstrip().startswith(b"{") else _unbase64(text)
    except (ValueError, zlib.error):
        return b""


def _json_in_exif(picture: IO[bytes]) -> Iterator[bytes]:
    """TavernAI's card in a WebP. It is searched for, because Pillow can take any amount of memory to parse EXIF."""
    limits.check_size(picture.seek(0, io.SEEK_END), limits.MAX_PICTURE_BYTES, "This picture")
    try:
        with Image.open(picture, formats=["WEBP"]) as image:
            exif = image.info.get("exif", b"")
    except (OSError, ValueError, Image.DecompressionBombError):
        return
    limits.check_size(len(exif), limits.MAX_EXIF_CARD_BYTES, _CARD)
    found = _EXIF_CARD.search(exif)
    if not found:
        return
    if found["json"]:
        yield found["json"][: found["json"].rfind(b"}") + 1]
    else:
        yield bytes(int(number) % 256 for number in found["numbers"].split(b","))


def _chunk_text(kind: bytes, body: bytes) -> bytes:
    if kind == b"zTXt":
        return _inflate(body[1:])
    if kind == b"iTXt":
        _language, _translation, text = body[2:].split(b"\0", 2)
        is_compressed = body[0]
        return _inflate(text) if is_compressed else text
    return body


def _inflate(data: bytes) -> bytes:
    text = zlib.decompressobj().decompress(data, limits.MAX_DOCUMENT_BYTES + 1)
    limits.check_size(len(text), limits.MAX_DOCUMENT_BYTES, _CARD)
    return text
