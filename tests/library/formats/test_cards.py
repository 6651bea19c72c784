import base64
import io
import json
import struct
import zlib

import pytest
import yaml
from PIL import Image

from bot.errors import BadFileError
from bot.library.entries import NAME_LENGTH, Character, LoreEntry
from bot.library.formats.read import read_entry
from bot.library.formats.write import write_entry
from bot.records import Kind, Persona
from tests.library.formats.files import (
    FULL_ENTRY,
    MAREN,
    V1,
    card,
    chunk,
    dumped,
    encoded,
    picture,
    png,
    png_card,
    zipped,
)

PAYLOAD = encoded(card())
STALE = chunk(b"tEXt", b"chara\0" + encoded(card(name="Stale")))
ICON = {"type": "icon", "name": "main", "uri": "embeded://assets/main.png"}

SAME_CARD = {
    "v1": dumped(V1),
    "v2": dumped(card()),
    "v3": dumped(card(3)),
    "data wins": dumped(card() | {"name": "Stale", "description": "Stale"}),
    "no spec": dumped({"data": V1}),
    "v1 beside pygmalion": dumped(V1 | {"char_name": "Other", "char_persona": "Twice"}),
    "yaml": yaml.safe_dump(V1, allow_unicode=True).encode(),
    "bom and crlf": b"\xef\xbb\xbf" + json.dumps(card(), indent=2).replace("\n", "\r\n").encode(),
    "yaml with bom and crlf": b"\xef\xbb\xbf" + yaml.safe_dump(V1).replace("\n", "\r\n").encode(),
    "crlf in text": dumped(card(description=V1["description"].replace("\n", "\r\n"))),
    "raw line break": dumped(card()).replace(b"\\n", b"\n"),
    "lines as a list": dumped(card(description=V1["description"].split("\n"))),
    "nulls": dumped(card(character_book=None, alternate_greetings=None, extensions=None, tags=None, creator=None)),
    "empties": dumped(card(character_book=[], alternate_greetings=["", None], extensions=[], assets="", tags={})),
    "unstorable": dumped(card(personality="d\0r\ud83dy")),
    "png late": png_card(card()),
    "png early": png_card(V1, early=True),
    "png keyword case": png(chunk(b"tEXt", b"Chara\0" + PAYLOAD.rstrip(b"="))),
    "png other text first": png(chunk(b"tEXt", b"Software\0Paint"), chunk(b"tEXt", b"chara\0" + PAYLOAD)),
    "png zTXt": png(chunk(b"zTXt", b"chara\0\0" + zlib.compress(PAYLOAD))),
    "png iTXt": png(chunk(b"iTXt", b"chara\0\0\0\0\0" + PAYLOAD)),
    "png iTXt compressed": png(chunk(b"iTXt", b"chara\0\1\0en\0\0" + zlib.compress(PAYLOAD))),
    "png bare json": png(chunk(b"tEXt", b"chara\0" + dumped(card()))),
    "png ccv3 wins": png(chunk(b"tEXt", b"ccv3\0" + PAYLOAD), STALE),
    "png ccv3 damaged": png(chunk(b"tEXt", b"ccv3\0e"), chunk(b"tEXt", b"chara\0" + PAYLOAD)),
    "charx": zipped({"card.json": dumped(card(3))}),
    "charx packed again": zipped({"maren/card.json": dumped(card(3)), "__MACOSX/._maren": b""}),
    "charx behind a jpeg": picture(format="JPEG") + zipped({"card.json": dumped(card(3))}),
}


def read(data, filename="download"):
    return read_entry(data, filename, Kind.CHARACTER)


@pytest.mark.parametrize("way", SAME_CARD)
def test_every_way_to_save_a_card_gives_the_same_character(way):
    found = read(SAME_CARD[way])
    assert (found.entry, found.ignored, found.alias, found.persona) == (MAREN, (), "", None)


def test_the_fields_of_later_versions():
    document = card(
        3,
        nickname="Mar",
        alternate_greetings="You again.",
        system_prompt="Be her.",
        post_history_instructions="Stay her.",
        creator_notes_multilingual={"en": "Enjoy"},
        creator=1984,
        tags="sea, storm",
        extensions={"depth_prompt": {"prompt": "Hum.", "depth": 4, "role": "system"}, "fav": True},
        character_book={"entries": [{"keys": ["bell"], "content": "Cracked."}]},
    )
    assert read(dumped(document)).entry.model_dump(exclude=set(MAREN.model_fields_set) - {"greetings"}) == {
        "unused_fields": {"creator_notes_multilingual": {"en": "Enjoy"}},
        "unused_book_fields": {},
        "narrator": False,
        "nickname": "Mar",
        "greetings": ("Shut the door.", "You again."),
        "system_prompt": "Be her.",
        "post_history": "Stay her.",
        "depth_prompt": "Hum.",
        "entries": (LoreEntry(content="Cracked.", keys=("bell",)).model_dump(),),
        "creator_notes": "Enjoy",
        "creator": "1984",
        "tags": ("sea", "storm"),
        "extensions": {"fav": True},
    }


@pytest.mark.parametrize(
    ("document", "format", "more"),
    [
        (
            {"char_name": "Jo", "char_persona": "hair: red", "char_greeting": "Hi", "world_scenario": "Inn"},
            "Pygmalion character",
            {"scenario": "Inn"},
        ),
        ({"name": "Jo", "context": "hair: red", "greeting": "Hi"}, "text-generation-webui character", {}),
        (
            {
                "name": "Jo",
                "description": "My first bot",
                "persona": {"kind": "wpp", "attributes": {"hair": ["red"]}},
                "greeting": "Hi",
                "sampleChat": "Jo: Yo",
                "insert": {"depth": 4, "role": "system", "prompt": "Wink."},
            },
            "Agnai character",
            {"creator_notes": "My first bot", "examples": "Jo: Yo", "depth_prompt": "Wink."},
        ),
        ({"name": "Jo", "description": {"hair": "red"}, "alternate_greetings": ["Hi"]}, "Character Card V1", {}),
    ],
)
def test_older_dialects(document, format, more):
    found = read(dumped(document))
    assert found.format == format
    assert found.entry == Character(name="Jo", description="hair: red", greetings=("Hi",), **more)


def test_a_flower_character_is_also_a_persona_and_yaml_words_stay_words():
    found = read(b"id: 007\nname: No\npersona: 2001-02-03\n", "spy.yaml")
    assert found.entry == Character(name="No", description="2001-02-03")
    assert (found.persona, found.alias) == (Persona("No", "2001-02-03"), "007")


@pytest.mark.parametrize(
    ("name", "filename", "expected"),
    [
        ("", "C:\\cards\\Old Salt.v2.json", "Old Salt.v2"),
        (None, "科里.json", "科里"),
        (" \n", ".json", "Unnamed"),
        (" Two\r\n  lines\xa0here ", "x", "Two lines here"),
        ("n" * 500, "x", "n" * NAME_LENGTH),
    ],
)
def test_names(name, filename, expected):
    assert read(dumped(card(name=name)), filename).entry.name == expected


def test_a_portrait_is_small_and_holds_only_pixels():
    pixels = picture((2000, 1000), icc_profile=b"secret", dpi=(300, 300))
    portrait = read(png_card(card(), pixels=pixels)).portrait
    with Image.open(io.BytesIO(portrait)) as image:
        image.load()
        assert (image.format, image.size, image.info) == ("PNG", (512, 256), {})
        assert image.getpixel((0, 0)) == (0, 128, 128)


def test_a_long_compressed_card_keeps_its_portrait():
    text = zlib.compress(encoded(card(description="x" * 2_000_000)))
    assert read(png(chunk(b"zTXt", b"chara\0\0" + text), early=True)).portrait == picture()


@pytest.mark.parametrize(
    "pixels",
    [
        picture()[:45],
        picture()[:8] + chunk(b"IHDR", struct.pack(">IIBBBBB", 9000, 9000, 8, 2, 0, 0, 0)) + picture()[33:],
    ],
    ids=["cut short", "too many pixels"],
)
def test_a_bad_picture_does_not_fail_a_good_card(pixels):
    found = read(png_card(card(), pixels=pixels, early=True))
    assert (found.entry, found.portrait) == (MAREN, None)
    assert found.ignored == ("the picture, which is damaged or too large",)


def test_portraits_in_charx_and_data_uris():
    assets = [{"type": "icon", "name": "sad", "uri": "embeded://sad.png"}, ICON]
    files = {"card.json": dumped(card(3, assets=assets)), "sad.png": picture((2, 2))}
    assert read(zipped(files)).portrait is None
    assert read(zipped(files | {"assets/main.png": picture()})).portrait == picture()
    uri = "data:image/png;base64," + base64.b64encode(picture()).decode()
    assert read(dumped(card(3, assets=[ICON | {"uri": uri}]))).portrait == picture()


def test_features_that_are_not_acted_on_are_named():
    document = card(
        3,
        scenario="{{weather}} {{calc::hp}} {{random:a,b}} {{roll:6}} {{// note}} {{USER}}",
        creator_notes="{{unsent}}",
        group_only_greetings=["All of you?"],
        assets=[ICON | {"uri": "https://example.invalid/a.png"}],
        extensions={"regex_scripts": [{"findRegex": "x"}], "world": "Coast", "risuai": {"emotions": ["A" * 70_000]}},
    )
    found = read(dumped(document))
    assert found.ignored == (
        "bulky data for other apps, which an export will not include",
        "a portrait kept at a web address",
        "regex scripts",
        "extra pictures and sounds",
        "greetings for group chats",
        "a linked lorebook that is not in the file (import it as a world)",
        "macros that stay as written ({{weather}}, {{calc}})",
    )
    assert (found.portrait, list(found.entry.extensions)) == (None, ["regex_scripts", "world"])


def test_prose_that_cannot_be_read_is_refused_rather_than_dropped():
    with pytest.raises(BadFileError, match="`first_mes` in this card"):
        read(dumped(card(first_mes={"text": "Hello"})))


@pytest.mark.parametrize(("portrait", "name"), [(None, "Maren.json"), (picture(), "Maren.png")], ids=["json", "png"])
def test_an_exported_card_comes_back_whole(portrait, name):
    texts = dict.fromkeys(
        ("nickname", "system_prompt", "post_history", "depth_prompt", "creator_notes", "creator"), "é"
    )
    extensions = {"depth_prompt": {"depth": 1, "role": "user"}, "other": {"kept": [1]}}
    more = {"greetings": ("a", "b"), "tags": ("t",), "entries": (FULL_ENTRY,), "extensions": extensions}
    character = MAREN.model_copy(update=texts | more)
    file = write_entry(character, portrait)
    found = read(file.data)
    assert (file.name, found.entry, found.portrait) == (name, character, portrait)


def test_an_exported_png_is_laid_out_as_sillytavern_reads_it():
    with Image.open(io.BytesIO(write_entry(MAREN, picture()).data)) as image:
        cards = {keyword: json.loads(base64.b64decode(text)) for keyword, text in image.text.items()}
    assert [cards["chara"]["spec"], cards["ccv3"]["spec"]] == ["chara_card_v2", "chara_card_v3"]
    assert V1.items() <= cards["chara"].items()
    assert V1.items() <= cards["chara"]["data"].items()
