"""Who may use each command, menu, form, button and autocomplete, and from where."""

import asyncio
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from tests.cogs.harness import MIRA, json_file
from tests.fakes.discord import File
from tests.fakes.model import Reply
from tests.library.formats.files import picture
from tests.storage.disk import database, query

SECRET = "quince"  # in the story's title, posts, note and pins
STARTER_WORLD = "The Eighth Carriage"  # which every server has, and the session does not play

ADMINS = frozenset({"admin"})
MODERATORS = frozenset({"moderator"})
OWNERS = MODERATORS | {"owner", "game master"}  # a game master runs the story as its owner does
PLAYERS = OWNERS | {"player"}
ANYONE = PLAYERS | {"stranger", "admin"}
SECRET_KEEPERS = OWNERS - MODERATORS
AUTHORS = ADMINS | {"owner"}  # the session's owner has also written the library's entries


class Reach(Enum):
    THREAD = auto()  # works in the session's thread alone
    CHANNEL = auto()  # and in its channel, but on a private session only for its players and moderators
    SERVER = auto()
    ANYWHERE = auto()
    SELECTION = auto()  # outside the thread it changes the caller's own selections, which anyone may


@dataclass(frozen=True)
class Row:
    """`proof` is in the answer exactly when the caller is allowed. With none, the story changes."""

    name: str
    who: frozenset
    reach: Reach
    proof: str | None
    options: dict = field(default_factory=dict)  # a function stands for what it gives for the scene
    before: Callable | None = None
    fill: dict | None = None  # the form that opens
    after: Callable | None = None  # puts back what an allowed attempt has changed

    def allows(self, role, place, private):
        match self.reach, place:
            case Reach.SELECTION, _ if place != "thread":
                return True
            case Reach.CHANNEL, "thread" | "channel":
                return role in (self.who & PLAYERS if private else self.who)
            case (_, "thread") | (Reach.ANYWHERE, _) | (Reach.SERVER, "channel" | "other channel"):
                return role in self.who
        return False


_numbers = itertools.count()


def _unique(scene):
    return f"Number {next(_numbers)}"


def _id(scene):
    return scene.id


def _card(scene):
    return json_file("card.json", MIRA | {"name": _unique(scene)})


def _text(scene):
    return File(f"{_unique(scene)}.txt", b"It rains.")


def _picture(scene):
    return File("face.png", picture())


def _last_persona(scene):
    return getattr(scene, "persona", "Nobody")


async def _rule_on(scene, member, place):
    await (scene.owner if place is scene.thread else member).slash(place, "rules add", name="Brisk")


async def _session_rule_on(scene, member, place):
    await _rule_on(scene, member, scene.thread)


async def _attached(scene, member, place):
    await (scene.owner if place is scene.thread else member).slash(place, "lore attach", world=STARTER_WORLD)


async def _session_attached(scene, member, place):
    await _attached(scene, member, scene.thread)


async def _persona(scene, member, place):
    scene.persona = _unique(scene)
    await member.slash(place, "persona set", name=scene.persona)


async def _rolled(scene, member, place):
    await scene.owner.slash(place, "roll", dice="d6")
    await scene.shown("Go on")


async def _seated_again(scene, member, place):
    await scene.owner.slash(place, "session players add", member=member, role=scene.table_role)


async def _pinned(scene, member, place):
    if place is scene.thread:
        await scene.owner.slash(place, "memory pin", text="The owner's pin.")


async def _new_reply(scene, member, place):
    if place is scene.thread:
        _, scene.message = await scene.harness.play(place, f"More {SECRET}.")


async def _long_story(scene, member, place):
    for _ in range(5):
        await _new_reply(scene, member, place)


async def _journal_line(scene, member, place):
    """A line in the journal of the story's first chapter."""
    statement = f"""INSERT OR REPLACE INTO derived (session, kind, first, last, text)
        SELECT session, 'journal', first, last, json_array(json_array('{SECRET}', 'is ripe', last))
        FROM derived WHERE session = '{scene.id}' AND kind = 'chapter' LIMIT 1"""
    query(database(scene.harness, scene.harness.server.id), statement)


async def _two_takes(scene, member, place):
    await _new_reply(scene, member, place)
    await scene.owner.click(scene.message, "Reroll")
    await scene.shown("Next")


async def _undone(scene, member, place):
    await _new_reply(scene, member, place)
    await scene.owner.click(scene.message, "Undo")
    await scene.shown("Redo")


async def _failed(scene, member, place):
    scene.harness.model.script.append(Reply(fault="bad_key"))
    await scene.owner.say(place, "And then?")
    await scene.shown("Retry")


async def _writing(scene, member, place):
    scene.harness.model.script.append(Reply("She begins to speak, and goes on. " * 3, hold=asyncio.Event(), after=14))
    await scene.owner.say(place, "And then?")
    await scene.shown("Stop")


async def _purged(scene, member, place):
    await scene.harness.mod.purge(await scene.harness.play(place, "And then?"))
    await scene.shown("Restore")


async def _without_ada(scene, member, place):
    await scene.owner.slash(scene.thread, "cast remove", name="Ada")


async def _ada_present(scene, member, place):
    await scene.owner.slash(scene.thread, "cast add", name="Ada")
    await scene.owner.slash(scene.thread, "cast enter", name="Ada")


async def _ada_absent(scene, member, place):
    await scene.owner.slash(scene.thread, "cast add", name="Ada")
    await scene.owner.slash(scene.thread, "cast leave", name="Ada")


def _library(kind, own, starter, text):
    return [
        Row(f"/{kind} select", OWNERS, Reach.SELECTION, "with **", {"name": starter}),
        Row(f"/{kind} list", ANYONE, Reach.SERVER, own),
        Row(f"/{kind} show", ANYONE, Reach.SERVER, "Added by", {"name": own}),
        Row(f"/{kind} export", ANYONE, Reach.SERVER, f"{own}.json", {"name": own}),
        Row(f"/{kind} edit", AUTHORS, Reach.SERVER, "Saved", {"name": own}, fill={text: _unique}),
        Row(f"/{kind} delete", AUTHORS, Reach.SERVER, "Confirm", {"name": own}),
        Row(f"/{kind} create", ANYONE, Reach.ANYWHERE, "Saved", fill={"Name": _unique}),
        Row(f"/{kind} import", ANYONE, Reach.ANYWHERE, "Imported", {"file": _card if kind == "character" else _text}),
        *(
            Row(f"complete {kind} {command}", ANYONE, Reach.SERVER, own, {"name": ""})
            for command in ("select", "show", "export", "edit", "delete")
        ),
    ]


# These do not depend on whether the session is private.
COMMON = [
    Row("/help", ANYONE, Reach.ANYWHERE, "How to play"),
    *_library("character", "Ada", "Mira", "Description"),
    *_library("world", "Avalon", "The Nine-Day Ebb", "Lore"),
    Row("/lore list", ANYONE, Reach.SERVER, "Apples grow", {"world": "Avalon"}),
    Row("/character portrait", AUTHORS, Reach.SERVER, "Saved", {"name": "Ada", "picture": _picture}),
    Row("complete character portrait", ANYONE, Reach.SERVER, "Ada", {"name": ""}),
    Row("/lore show", ANYONE, Reach.SERVER, "Apples grow", {"world": "Avalon", "entry": "1"}),
    Row("/lore edit", AUTHORS, Reach.SERVER, "Saved", {"world": "Avalon", "entry": "1"}, fill={"Title": _unique}),
    Row("/lore add", AUTHORS, Reach.SERVER, "Added to", {"world": "Avalon", "text": _unique}),
    Row("/lore remove", AUTHORS, Reach.SERVER, "Confirm", {"world": "Avalon", "entry": "1"}),
    Row("/rules list", ANYONE, Reach.SERVER, "Aloof"),
    Row("/rules show", ANYONE, Reach.SERVER, "Added by", {"name": "Aloof"}),
    Row("/rules create", ANYONE, Reach.ANYWHERE, "Saved", fill={"Name": _unique, "Prompt": _unique}),
    Row("/rules delete", AUTHORS, Reach.SERVER, "Confirm", {"name": "Aloof"}),
    Row("/rules import", ANYONE, Reach.ANYWHERE, "Imported", {"file": _text}),
    Row("/session new", ANYONE, Reach.ANYWHERE, "begins", {"character": "Mira"}),
    Row("/session import", ANYONE, Reach.ANYWHERE, "Imported", {"file": lambda scene: scene.chat}),
    Row("/persona set", ANYONE, Reach.ANYWHERE, "You play", {"name": _unique}),
    Row("/persona show", ANYONE, Reach.ANYWHERE, "Number", before=_persona),
    Row("/persona use", ANYONE, Reach.ANYWHERE, "You play", {"name": _last_persona}, _persona),
    Row("/persona list", ANYONE, Reach.ANYWHERE, "Number", before=_persona),
    Row("/persona delete", ANYONE, Reach.ANYWHERE, "is deleted", {"name": _last_persona}, _persona),
    Row("complete persona use", ANYONE, Reach.ANYWHERE, "Number", {"name": ""}, _persona),
    Row("complete persona delete", ANYONE, Reach.ANYWHERE, "Number", {"name": ""}, _persona),
    Row("/persona clear", ANYONE, Reach.ANYWHERE, "cleared", before=_persona),
    Row("/privacy erase", ANYONE, Reach.ANYWHERE, "Confirm"),
    Row("/admin delete member", ADMINS, Reach.ANYWHERE, "Confirm", {"member": lambda scene: scene.owner}),
    Row("/admin delete channel", ADMINS, Reach.ANYWHERE, "Confirm"),
    Row("/admin delete server", ADMINS, Reach.ANYWHERE, "Confirm"),
    Row("/admin prune", ADMINS, Reach.ANYWHERE, "nothing to delete", {"days": 7}),
    Row("/admin usage", ADMINS, Reach.ANYWHERE, "Last 30 days"),
    Row("/admin limits", ADMINS, Reach.ANYWHERE, "199 a day", {"member_replies": 199}),
    Row("complete admin delete channel", ADMINS, Reach.SERVER, "Deleted channel", {"deleted": ""}),
    *(
        Row(f"complete lore {command}", ANYONE, Reach.SERVER, "Apples grow", {"world": "Avalon", "entry": ""})
        for command in ("show", "edit", "remove")
    ),
    *(
        Row(f"complete {command}", ANYONE, reach, proof, {option: ""})
        for commands, option, reach, proof in [
            (["session new", "session import"], "character", Reach.SERVER, "Ada"),
            (["cast add"], "name", Reach.SERVER, "Ada"),
            (
                [
                    "session new",
                    "session import",
                    "lore add",
                    "lore show",
                    "lore edit",
                    "lore remove",
                    "lore list",
                    "lore attach",
                ],
                "world",
                Reach.SERVER,
                "Avalon",
            ),
            (["rules add", "rules show", "rules delete"], "name", Reach.SERVER, "Aloof"),
            (["session new"], "model", Reach.ANYWHERE, "openai/fake"),
            (["model"], "name", Reach.ANYWHERE, "openai/fake"),
        ]
        for command in commands
    ),
]

ON_THE_SESSION = [
    Row("/session list", ANYONE, Reach.CHANNEL, SECRET),
    Row("/session continue", ANYONE, Reach.CHANNEL, SECRET),
    Row("/session continue", PLAYERS, Reach.CHANNEL, "goes on in", {"id": _id}),
    Row("/session export", PLAYERS, Reach.CHANNEL, ".zip", {"id": _id}),
    Row("/session delete", MODERATORS, Reach.CHANNEL, "Confirm", {"id": _id}),  # it holds two members' posts
    *(
        Row(f"complete session {command}", ANYONE, Reach.CHANNEL, SECRET, {"id": ""})
        for command in ("continue", "export", "delete")
    ),
    Row("/admin sessions", ADMINS, Reach.SERVER, "tokens"),
    Row("/admin delete session", ADMINS, Reach.SERVER, "Confirm", {"id": _id}),
    Row("complete admin delete session", ADMINS, Reach.SERVER, " · ", {"id": ""}),
    Row("/privacy export", ANYONE, Reach.ANYWHERE, "my-data.json"),
    Row("/session info", ANYONE, Reach.THREAD, SECRET),
    Row("/session settings", ANYONE, Reach.THREAD, SECRET),
    Row("/session settings", OWNERS, Reach.THREAD, "short", {"length": "short"}),
    Row("/session players add", OWNERS, Reach.THREAD, "a player now", {"member": lambda scene: scene.extra}),
    Row("/session players remove", OWNERS, Reach.THREAD, "no longer", {"member": lambda scene: scene.extra}),
    Row(
        "/session players owner", OWNERS - {"game master"}, Reach.THREAD, "owns", {"member": lambda scene: scene.owner}
    ),
    Row("/session settings", OWNERS, Reach.THREAD, "A tale of", {"title": f"A tale of {SECRET}"}),
    Row("/session secret", SECRET_KEEPERS, Reach.THREAD, "is saved", {"text": _unique}),
    Row("/session secret", SECRET_KEEPERS, Reach.THREAD, "is saved", fill={"Secret": _unique}),
    Row("/session leave", frozenset({"player", "game master"}), Reach.THREAD, "has left", after=_seated_again),
    Row("/reroll", PLAYERS, Reach.THREAD, "written again", before=_new_reply),
    Row("/recap", ANYONE, Reach.THREAD, "Recap"),
    Row("/go", PLAYERS, Reach.THREAD, "goes on"),
    Row("/roll", PLAYERS, Reach.THREAD, "rolls", {"dice": "d6"}),
    Row("/clear", OWNERS, Reach.THREAD, "Confirm"),
    Row("/model", OWNERS, Reach.SELECTION, "written by", {"name": "openai/fake"}),
    Row("complete rules remove", ANYONE, Reach.THREAD, "Brisk", {"name": ""}, _session_rule_on),
    Row("complete lore detach", ANYONE, Reach.THREAD, STARTER_WORLD, {"world": ""}, _session_attached),
    Row("/lore attach", OWNERS, Reach.SELECTION, f": {STARTER_WORLD}", {"world": STARTER_WORLD}),
    Row("/lore detach", OWNERS, Reach.SELECTION, ": none", {"world": STARTER_WORLD}, _attached),
    Row("/rules add", OWNERS, Reach.SELECTION, "Brisk", {"name": "Brisk"}),
    Row("/rules remove", OWNERS, Reach.SELECTION, "ules", {"name": "Brisk"}, _rule_on),
    Row("/rules clear", OWNERS, Reach.SELECTION, ": none"),
    Row("/memory search", ANYONE, Reach.THREAD, "[jump]", {"query": "Where is it buried?"}),
    Row("/memory list", ANYONE, Reach.THREAD, SECRET),
    Row("complete memory unpin", ANYONE, Reach.THREAD, SECRET, {"pin": ""}),
    Row("complete memory forget", ANYONE, Reach.THREAD, SECRET, {"message": "buried"}),
    Row("complete session fork", ANYONE, Reach.THREAD, SECRET, {"message": "buried"}),
    Row("/memory pin", PLAYERS, Reach.THREAD, "Pinned", {"text": _unique}),
    Row("/memory pin", MODERATORS, Reach.ANYWHERE, "Pinned", {"text": _unique, "scope": "channel"}),
    Row("/memory unpin", OWNERS, Reach.THREAD, "Unpinned", {"pin": "The owner's pin."}, _pinned),
    Row("/memory forget", OWNERS, Reach.THREAD, "Delete the message", {"message": lambda scene: scene.post.link}),
    Row("/session fork", PLAYERS, Reach.THREAD, "The fork", {"message": lambda scene: scene.post.link}),
    Row("menu Fork from here", PLAYERS, Reach.THREAD, "The fork"),
    Row("menu Pin to memory", PLAYERS, Reach.THREAD, "Pinned", before=_new_reply),
    Row("menu Edit reply", OWNERS, Reach.THREAD, "is edited", fill={"Reply": _unique}),
    Row("button Edit", OWNERS, Reach.THREAD, "is edited", fill={"Reply": _unique}),
    Row("button Reroll", PLAYERS, Reach.THREAD, None),
    Row("button Continue", PLAYERS, Reach.THREAD, None),
    Row("button Previous", PLAYERS, Reach.THREAD, None, before=_two_takes),
    Row("button Next", PLAYERS, Reach.THREAD, None, before=_two_takes),
    Row("button Undo", OWNERS, Reach.THREAD, None, before=_new_reply),
    Row("button Redo", OWNERS, Reach.THREAD, None, before=_undone),
    Row("button Retry", PLAYERS, Reach.THREAD, None, before=_failed),
    Row("button Go on", PLAYERS, Reach.THREAD, None, before=_rolled),
    Row("button Stop", PLAYERS, Reach.THREAD, None, before=_writing),
    Row("button Restore", MODERATORS, Reach.THREAD, None, before=_purged),
    Row("/cast list", ANYONE, Reach.THREAD, "Mira"),
    Row("complete go", ANYONE, Reach.THREAD, "Mira", {"character": ""}),
    Row("complete cast leave", ANYONE, Reach.THREAD, "Mira", {"name": ""}),
    Row("complete cast remove", ANYONE, Reach.THREAD, "Mira", {"name": ""}),
    Row("/cast add", OWNERS, Reach.THREAD, "enters", {"name": "Ada"}, _without_ada),
    Row("/cast leave", OWNERS, Reach.THREAD, "leaves", {"name": "Ada"}, _ada_present),
    Row("complete cast enter", ANYONE, Reach.THREAD, "Ada", {"name": ""}, _ada_absent),
    Row("/cast enter", OWNERS, Reach.THREAD, "enters", {"name": "Ada"}, _ada_absent),
    Row("/cast remove", OWNERS, Reach.THREAD, "no longer", {"name": "Ada"}, _ada_present),
    Row("/compact", OWNERS, Reach.THREAD, "became a summary", before=_long_story),
    Row("/memory chapters", ANYONE, Reach.THREAD, "Chapter"),
    Row("/memory chapters", OWNERS, Reach.THREAD, "Rewrite"),
    Row("/memory prompt", OWNERS, Reach.THREAD, ".txt"),
    Row("complete memory prompt", ANYONE, Reach.THREAD, "Mira", {"character": ""}),
    Row("/journal set", OWNERS, Reach.THREAD, "Saved", {"subject": SECRET, "text": _unique}),
    Row("/journal set", OWNERS, Reach.THREAD, "Saved", {"subject": SECRET}, fill={"Text": _unique}),
    Row("/journal show", ANYONE, Reach.THREAD, SECRET),
    *(Row(f"complete journal {command}", ANYONE, Reach.THREAD, SECRET, {"subject": ""}) for command in ("show", "set")),
    Row("/journal remove", OWNERS, Reach.THREAD, "Struck out", {"line": "ripe"}, _journal_line),
    Row("complete journal remove", ANYONE, Reach.THREAD, SECRET, {"line": ""}, _journal_line),
    Row("/fresh", OWNERS, Reach.THREAD, "The one before"),
    Row("/reset", OWNERS, Reach.THREAD, "The one before"),
]
