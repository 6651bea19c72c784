"""Files as other tools write them, built in code."""

import base64
import io
import json
import struct
import zipfile
import zlib

from PIL import Image

from bot.library.entries import Character, CharacterFilter, Logic, LoreEntry, Position, Rule, World
from bot.library.formats.story_file import Line, PinnedFact, Span, StoryFile
from bot.records import Length, Mode, Persona, Role

V1 = {
    "name": "Maren 🌊",
    "description": "{{char}} keeps the light.\nShe hums.",
    "personality": "dry",
    "scenario": "A storm.",
    "first_mes": "Shut the door.",
    "mes_example": "<START>\n{{user}}: Cold?\n{{char}}: Always.",
}
MAREN = Character(
    name=V1["name"],
    description=V1["description"],
    personality="dry",
    scenario="A storm.",
    greetings=("Shut the door.",),
    examples=V1["mes_example"],
)
FULL_ENTRY = LoreEntry(
    content="The bell is cracked.\n",
    title="Bell",
    keys=("bell", "/to(ll){1,2}/i", "北京"),
    secondary_keys=("fog",),
    logic=Logic.NONE,
    enabled=False,
    constant=True,
    order=0,
    case_sensitive=True,
    whole_words=False,
    scan_depth=0,
    exclude_recursion=True,
    prevent_recursion=True,
    recursion_level=2,
    probability=0,
    position=Position.AT_DEPTH,
    depth=0,
    groups=("bells", "sounds"),
    group_weight=5,
    group_override=True,
    group_scoring=True,
    sticky=1,
    cooldown=2,
    delay=3,
    character_filter=CharacterFilter(names=("Maren",), tags=("keeper",), exclude=True),
)
COAST = World(
    name="The Coast",
    lore="Salt.",
    start_message="Dawn.",
    scene="A pier.",
    system_prompt="Be terse.",
    entries=(FULL_ENTRY, *(LoreEntry(content=f"Rock {n}", keys=(f"rock{n}",)) for n in range(11))),
)


def dumped(document):
    return json.dumps(document).encode()


def jsonl(*rows):
    return b"\n".join(map(dumped, rows))


def card(version=2, **fields):
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": V1 | fields}


def picture(size=(8, 6), format="PNG", **options):
    buffer = io.BytesIO()
    Image.new("RGB", size, "teal").save(buffer, format, **options)
    return buffer.getvalue()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def encoded(document):
    return base64.b64encode(dumped(document))


def png(*chunks, early=False, pixels=None):
    pixels = pixels or picture()
    cut = 33 if early else -12  # after IHDR, or before IEND
    return pixels[:cut] + b"".join(chunks) + pixels[cut:]


def png_card(document, **options):
    return png(chunk(b"tEXt", b"chara\0" + encoded(document)), **options)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def story(chapters=3):
    """Chapters of ten lines and a live tail of five, with every field of a saga set."""
    lines = [
        Line(
            role=(Role.PLAYER, Role.CHARACTER, Role.EVENT)[n % 3],
            speaker=("Ada", MAREN.name, "Dice")[n % 3],
            text=f"Line {n}: " + " ".join(f"{zlib.crc32(f'{n}.{word}'.encode()):x}" for word in range(12)),
            take=int(n % 3 == 1),
            other_takes=(" first\r\n\u2028", "third") if n % 3 == 1 else (),
            hidden=n == 3,
            answers=n - 1 if n % 3 == 1 else None,
            at=1_700_000_000.25 + n,
        )
        for n in range(chapters * 10 + 5)
    ]
    spans = [Span(first=n * 10, last=n * 10 + 9, summary=None if n == 1 else f"Chapter {n}.") for n in range(chapters)]
    return StoryFile(
        title="The light / is out…",
        character_name=MAREN.name,
        character=MAREN.model_copy(update={"entries": (FULL_ENTRY,), "extensions": {"a": [1.5, None]}}),
        portrait=picture(),
        world=COAST,
        rules=(Rule(name="Grim", prompt="No mercy.", mature=True),),
        model="openai/any",
        mode=Mode.CALLED,
        open=False,
        length=Length.LONG,
        temperature=0.0,
        note="Rain.",
        recap="Last winter.",
        personas=(Persona("Ada", "A pilot."), Persona("Bo")),
        pins=(
            PinnedFact(text="Always"),
            PinnedFact(text="Early", line=0),
            PinnedFact(text="Late", line=len(lines) - 1),
        ),
        chapters=(*spans, Span(first=0, last=19, summary="So far.", overview=True)),
        lines=tuple(lines),
    )
