"""/session, /fresh and /clear: which story is being played."""

import asyncio
import re
import sys
from collections.abc import Sequence

from bot.cli.terminal import files
from bot.cli.terminal.game import GUILD, Game
from bot.cli.terminal.library import resolve
from bot.errors import NotFoundError, ThreadbardError
from bot.library.formats.read import read_story_file
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.records import Kind, Session
from bot.story.sessions.lifecycle import SessionOptions
from bot.text import age, counted, excerpt, join_names

STARTER = "The Nine-Day Ebb"
PICKED_FROM = 15
OPTION = re.compile(r"(?:^|\s)(character|world|model|greeting):", re.IGNORECASE)


async def start(game: Game, typed: dict[str, str]) -> None:
    options = await _session_options(
        game, typed if typed.keys() & {"character", "world"} else typed | {"world": STARTER}
    )
    await game.enter(await game.engine.sessions.new(game.actor, options))


async def new(game: Game, text: str) -> None:
    """What comes before the typed is a character, or else a world. With neither, the present ones play on."""
    name, typed = _options(text)
    if name:
        worlds = {listed.name.casefold() for listed in await game.engine.catalog.listings(GUILD, Kind.WORLD)}
        typed["world" if name.casefold() in worlds and "world" not in typed else "character"] = name
    if not typed:
        return await fresh(game, "")
    if not typed.keys() & {"character", "world"}:
        choices = await game.engine.setups.choices(game.actor)
        typed |= {entry.kind: entry.name for entry in (choices.character, choices.world) if entry}
    return await start(game, typed)


async def fresh(game: Game, text: str) -> None:
    if text.casefold() not in ("", "carry"):
        raise ThreadbardError("Write /fresh, or /fresh carry to bring the recap and the pins along.")
    with game.display.busy("Starting afresh"):
        session = await game.engine.sessions.fresh(game.actor, carry=bool(text))
    game.display.note(f"/session continue {game.session.id} goes back to the story so far.\n")
    await game.enter(session)


async def clear(game: Game, _: str) -> None:
    game.display.console.clear()
    await game.introduce()


async def resume(game: Game, id: str) -> None:
    await game.resume(id or await _pick(game))


async def list_sessions(game: Game, _: str) -> None:
    game.display.table(await _rows(game, await game.engine.sessions.visible(game.actor)))


async def info(game: Game, _: str) -> None:
    with game.display.busy("Measuring"):
        info = await game.engine.inspection.info(game.actor)
    layout, story = info.layout, info.layout.story
    session, setup = story.session, story.setup
    chapters = sum(not chapter.overview for chapter in story.chapters)
    cost = "at an unknown price" if session.cost is None else f"for ${session.cost:,.4f}"
    rows = {
        "Session": session.id,
        "Title": session.title,
        "Character": setup.character.name,
        "World": setup.world.name if setup.world else "",
        "Model": setup.model,
        "Rules": join_names([rule.name for rule in setup.rules]),
        "You play": story.user,
        "Story": f"{counted(info.messages, 'message')}, {len(story.messages):,} of them in the prompt word for word",
        "Memory": f"{counted(chapters, 'chapter')}, {counted(len(story.pins), 'pin')}",
        "Context": f"{layout.tokens:,} of {layout.window:,} tokens",
        "Used": f"{counted(session.tokens, 'token')}, {cost}",
        "Lore": join_names([*info.lore, *info.triggered]),
        "Last recalled": "\n".join(excerpt(str(source.passage), 80) for source in info.recalled),
    }
    game.display.table(row for row in rows.items() if row[1])


async def delete(game: Game, id: str) -> None:
    plan = await game.engine.privacy.plan_session(game.actor, id or None)
    [session] = plan.sessions
    game.display.note(f"/session export {session.id} would save a copy first.")
    if not await game.keyboard.confirm(f"Delete {plan.tally} for good?"):
        game.display.note("Nothing was deleted.")
        return
    if session.id == game.session.id:
        await game.enter(await game.engine.sessions.fresh(game.actor))
    await game.engine.privacy.erase(GUILD, plan.target)
    game.display.note(f"Deleted session {session.id}.")


async def export(game: Game, text: str) -> None:
    words, formats = text.casefold().split(), [format.value for format in StoryFileFormat]
    format = next((StoryFileFormat(word) for word in words if word in formats), StoryFileFormat.ARCHIVE)
    id = " ".join(word for word in words if word != format)
    if not re.fullmatch(r"[0-9a-f]*", id):
        raise ThreadbardError(f"Give a session's id, a format or both. The formats are {join_names(formats)}.")
    with game.display.busy("Exporting"):
        story_file = await game.engine.transfer.export(game.actor, id or None)
        [file] = await asyncio.to_thread(write_story_file, story_file, format, sys.maxsize)
    game.display.say(f"Saved {files.save(file)}")


async def import_story(game: Game, text: str) -> None:
    name, typed = _options(text)
    options = await _session_options(game, typed)
    with game.display.busy("Importing"):
        file = await asyncio.to_thread(files.read, name)
        story_file = await asyncio.to_thread(read_story_file, file.data, file.name)
        session = await game.engine.transfer.adopt(game.actor, story_file, options)
    game.display.note(f"Imported {counted(len(story_file.lines), 'message')}.\n")
    await game.enter(session)


def _options(text: str) -> tuple[str, dict[str, str]]:
    """The words before the first `name:`, and each name's value."""
    head, *rest = (part.strip() for part in OPTION.split(text))
    return head, {name.lower(): value for name, value in zip(rest[::2], rest[1::2], strict=True) if value}


async def _session_options(game: Game, typed: dict[str, str]) -> SessionOptions:
    greeting = typed.get("greeting")
    if greeting and not re.fullmatch(r"[0-9]{1,6}", greeting):
        raise ThreadbardError("A greeting goes by its number. `/character show` lists them.")
    character, world = [
        await resolve(game, kind, typed[kind]) if kind in typed else None for kind in (Kind.CHARACTER, Kind.WORLD)
    ]
    return SessionOptions(character, world, typed.get("model"), int(greeting) if greeting else None)


async def _pick(game: Game) -> str:
    sessions = (await game.engine.sessions.visible(game.actor))[:PICKED_FROM]
    if not sessions:
        raise NotFoundError("Nothing has been played in this directory yet. `threadbard play` starts a story.")
    game.display.table((str(number), *row) for number, row in enumerate(await _rows(game, sessions), 1))
    ids = {"": sessions[0].id} | {str(number): session.id for number, session in enumerate(sessions, 1)}
    if (answer := await game.keyboard.read("Which? [1] ")) is None:
        raise ThreadbardError("No session was chosen.")
    if answer not in ids and answer.casefold() not in ids.values():
        raise NotFoundError(f"That is none of them. Choose a number from 1 to {len(sessions)}.")
    return ids.get(answer, answer)


async def _rows(game: Game, sessions: Sequence[Session]) -> list[tuple[str, str, str]]:
    loaded_setups = await game.engine.sessions.loaded_setups(GUILD, sessions)
    return [
        (
            s.id,
            s.title or f"({(loaded_setups[s.id].world or loaded_setups[s.id].character).name}, no posts)",
            age(s.used_at),
        )
        for s in sessions
    ]
