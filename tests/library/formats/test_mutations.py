"""Whatever is done to a good file of any format, the result is an import or a clear refusal.

For a longer search, set `MUTATIONS` to the number of mutants to try of each file.
"""

import copy
import json
import os
from random import Random

import pytest
import yaml

from bot.errors import BadFileError
from bot.library.entries import NAME_LENGTH
from bot.library.formats.read import read_entry, read_story_file
from bot.library.formats.write import StoryFileFormat, write_entry, write_story_file
from tests.library.formats import other_apps as apps
from tests.library.formats.files import (
    COAST,
    FULL_ENTRY,
    V1,
    card,
    dumped,
    jsonl,
    picture,
    png_card,
    story,
    unzipped,
    zipped,
)

MUTATIONS = int(os.environ.get("MUTATIONS", "40"))

ODD_TEXTS = ["", " ", "0", "a,b", "/(/i", "{{", "{{roll:d6}}", "@@activate\n", "\0\r\n", "\ud83d", "北", "a" * 200]
ODD_NUMBERS = [0, 1, -1, 2, 1.5, 10**30, 1e300, float("nan")]
ODD_VALUES = [None, True, False, *ODD_TEXTS, *ODD_NUMBERS, [], {}, [None], [[]], [{}], ["a", 1], {"message": {"a": 1}}]
FILENAMES = ["a.json", "a.yaml", "a.txt", ""]


def as_yaml(document):
    return yaml.dump(document, Dumper=yaml.SafeDumper).encode()


def as_lines(rows):
    return jsonl(*rows)


def as_zip(files):
    """A list stands for a file of JSON Lines."""
    packed = {name: jsonl(*value) if isinstance(value, list) else dumped(value) for name, value in files.items()}
    return zipped(packed | {"portrait.png": picture()})


def as_part(files):
    return zipped({"story-part-1-of-1.zip": as_zip(files)})


def as_webp(document):
    return apps.webp_card(",".join(map(str, dumped(document))).encode())


def archive_files():
    files = unzipped(write_story_file(story(2), StoryFileFormat.ARCHIVE, 10**6)[0].data)
    rows = {name: list(map(json.loads, data.splitlines())) for name, data in files.items() if name.endswith(".jsonl")}
    meta = json.loads(files["meta.json"])
    del meta["session"]["world"]["entries"][1:]
    return rows | {"meta.json": meta}


def exported(entry):
    return json.loads(write_entry(entry, None).data)


ICON = {"type": "icon", "name": "main", "uri": "embeded://portrait.png"}
MESSAGE = {"name": "Jo", "is_user": False, "mes": "Hi", "swipes": ["Hi", "Yo"], "swipe_id": 0, "send_date": 1}
HEADER = {"user_name": "Ada", "chat_metadata": {"note_prompt": "Rain."}}
# By name: a document, and how it is saved.
GOOD_FILES = {
    "V1 card": (V1, dumped),
    "V2 card": (exported(story().character.model_copy(update={"depth_prompt": "Hum."})), dumped),
    "V3 card in a PNG": (card(3, creator_notes_multilingual={"en": "x"}, character_version="2"), png_card),
    "CHARX": ({"card.json": card(3, assets=[ICON])}, as_zip),
    "TavernAI WebP": (V1, as_webp),
    "Backyard": (apps.BACKYARD_FILES, as_zip),
    "Marinara": (apps.MARINARA, dumped),
    "Agnai card": ({"name": "Jo", "sampleChat": "x", "persona": {"attributes": {"a": ["b"]}}, "insert": {}}, dumped),
    "Pygmalion": ({"char_name": "Jo", "char_persona": "Dry.", "char_greeting": "Hi"}, dumped),
    "webui card": ({"name": "Jo", "context": "Dry.", "greeting": "Hi"}, as_yaml),
    "Flower character": ({"id": "jo", "name": "Jo", "persona": "Dry."}, as_yaml),
    "Flower world": ({"id": "a", "name": "A", "lore": "Salt.", "entries": [{"keys": ["a"], "content": "b"}]}, as_yaml),
    "World Info": (exported(COAST.model_copy(update={"entries": (FULL_ENTRY,)})), dumped),
    "V3 lorebook": ({"spec": "lorebook_v3", "data": {"entries": [{"keys": ["a"], "content": "b"}]}}, dumped),
    "Agnai book": ({"kind": "memory", "entries": [{"keywords": ["a"], "entry": "b", "weight": 1}]}, dumped),
    "NovelAI book": ({"lorebookVersion": 5, "entries": [{"keys": ["a"], "text": "b"}]}, dumped),
    "RisuAI book": ({"type": "risu", "data": [{"key": "a,b", "content": "c", "insertorder": 1}]}, dumped),
    "story cards": (apps.STORY_CARDS, dumped),
    "plain text": (["The coast", "is salt."], lambda parts: " ".join(map(ascii, parts)).encode()),
    "rule": ({"id": "a", "name": "A", "prompt": "x", "mature": True}, as_yaml),
    "system prompt": (apps.SYSTEM_PROMPT, dumped),
    "SillyTavern chat": ([HEADER, MESSAGE | {"extra": {"type": "narrator", "memory": "So far."}}, MESSAGE], as_lines),
    **{f"{app} chat": (document, dumped) for app, document in apps.CHATS.items()},
    "archive": (archive_files(), as_zip),
    "zip of parts": (archive_files(), as_part),
}


def slots(node):
    """Every place in a document, as a container and a key."""
    if isinstance(node, (dict, list)):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from slots(node[key])


def mutated_document(document, random):
    """With one value removed, replaced by an odd one, or replaced by another of the document's."""
    document = copy.deepcopy(document)
    places = list(slots(document))
    node, key = random.choice(places)
    other_node, other_key = random.choice(places)
    chance = random.random()
    if chance < 0.15:
        del node[key]
    else:
        node[key] = copy.deepcopy(other_node[other_key] if chance < 0.3 else random.choice(ODD_VALUES))
    return document


def mutated_bytes(data, random):
    """Cut short, or with a few bytes removed, added or changed."""
    start = random.randrange(len(data) + 1)
    if random.random() < 0.2:
        return data[:start]
    return data[:start] + random.randbytes(random.randrange(5)) + data[start + random.randrange(5) :]


def imports_as_entry(data, filename):
    """An entry that is accepted can be stored, and written out and read again."""
    try:
        found = read_entry(data, filename, None)
    except BadFileError:
        return False
    assert 0 < len(found.entry.name) <= NAME_LENGTH
    assert len(found.entry.name.splitlines()) == 1
    assert type(found.entry).model_validate_json(found.entry.model_dump_json()) == found.entry
    file = write_entry(found.entry, found.portrait)
    assert read_entry(file.data, file.name, found.entry.kind).entry == found.entry
    return True


def imports_as_story(data, filename):
    """A story that is accepted can be written in every format, and its archive read again."""
    try:
        story_file = read_story_file(data, filename)
    except BadFileError as error:
        assert str(error).endswith(".")  # noqa: PT017  (either outcome is allowed)
        assert len(str(error)) < 500  # noqa: PT017
        return False
    files = {format: write_story_file(story_file, format, 10**7)[0] for format in StoryFileFormat}
    assert read_story_file(files[StoryFileFormat.ARCHIVE].data, "a.zip") == story_file.model_copy(update={"notice": ""})
    return True


def imports(data, filename):
    return imports_as_entry(data, filename) or imports_as_story(data, filename)


@pytest.mark.parametrize("name", GOOD_FILES)
def test_a_mutant_of_a_good_file_is_imported_or_refused(name):
    document, save = GOOD_FILES[name]
    assert imports(save(document), "a.yaml" if save is as_yaml else "a")
    for seed in range(MUTATIONS):
        random = Random(f"{name} {seed}")
        mutant = document
        for _ in range(random.randrange(3)):
            mutant = mutated_document(mutant, random) or document
        data = save(mutant)
        if mutant is document or random.random() < 0.1:
            data = mutated_bytes(data, random)
        imports(data, random.choice(FILENAMES))
