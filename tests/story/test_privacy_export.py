import base64
import json

from bot.library.entries import Character, LoreEntry, World
from bot.library.formats.read import Imported
from bot.records import Persona, Scope
from bot.story.privacy import OfMember
from tests.storage.disk import holders
from tests.story.game import ALICE, BOB, actor
from tests.story.traces import BOBS, MARKER, TRACES, WORDS, add_lore, carry, shared


async def exported(game, member=ALICE):
    return json.loads(await game.engine.privacy.export(actor(member)))


async def test_it_holds_each_kind_of_the_callers_data_and_nobody_elses(game, model):
    for leave in TRACES.values():
        await leave(game, model, session := await shared(game))
        await game.settled(session)

    hers, his = await exported(game), await exported(game, BOB)

    assert (hers.pop("member"), hers.pop("server")) == (str(ALICE), "1")
    assert [kind for kind, records in hers.items() if MARKER not in str(records)] == []
    assert BOBS not in str(hers)
    quoting_her = {"edited_summaries", "journal"}  # he has typed these himself
    assert [kind for kind, records in his.items() if MARKER in str(records) and kind not in quoting_her] == []


async def test_it_leaves_out_what_others_wrote_into_their_things(game, model):
    session = await shared(game)
    await game.engine.pins.pin_message(actor(ALICE, session), await game.play(session, BOBS, BOB))
    await carry(game, model, session, BOBS)
    await game.add(World(name="Vale", lore=WORDS))
    await add_lore(game, "Vale", LoreEntry(content=BOBS), BOB)

    hers, his = await exported(game), await exported(game, BOB)

    assert BOBS not in str(hers)
    assert [entry["body"]["lore"] for entry in hers["library"]] == [WORDS]
    assert [contribution["sentences"] for contribution in his["contributions"]] == [[BOBS]]


async def test_it_is_of_one_server_and_keeps_text_and_pictures_whole(game):
    await game.engine.players.set_persona(actor(scope=Scope(2, 2)), Persona(MARKER))
    await game.engine.library_editor.add(actor(), Imported(Character(name="Ash"), b"\x89PNG"))
    await game.play(await game.start(owner=BOB), text := 'Zoë says "你好"\\n\n🙂')

    hers = await exported(game)

    assert MARKER not in str(hers)
    assert [post["text"] for post in hers["posts"]] == [text]
    assert [base64.b64decode(entry["portrait"]) for entry in hers["library"]] == [b"\x89PNG"]


async def test_every_saved_persona_is_exported_and_erased(game):
    session = await game.start(owner=BOB)
    await game.engine.players.set_persona(actor(ALICE, session), Persona("Iris", WORDS))
    await game.engine.players.set_persona(actor(), Persona("Grok", "An ogre."))
    assert {persona["name"] for persona in (await exported(game))["personas"]} == {"Iris", "Grok"}

    await game.engine.privacy.erase(1, OfMember(ALICE))

    assert not holders(game, MARKER)
