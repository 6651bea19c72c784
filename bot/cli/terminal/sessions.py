"""/session, /fresh and /clear: which story is being played."""

import asyncio
import re
import sys
from collections.abc import Sequence

from bot.cli.terminal import files
from bot.cli.terminal.game import GUILD, Game
from bot.cli.terminal.library import resolve
from bot.errors import NotFoundError, ThreadbardError
from bot.library.formats.read import read_saga
from bot.library.formats.write import SagaFormat, write_saga
from bot.records import Kind, Session
from bot.story.sessions.lifecycle import Wishes
from bot.text import age, counted, excerpt, listing

STARTER = "The Nine-Day Ebb"
PICKED_FROM = 15
OPTION = re.compile(r"(?:^|\s)(character|world|model|greeting):", re.IGNORECASE)


async def start(game: Game, options: dict[str, str]) -> None:
    wishes = await _wishes(game, options if options.keys() & {"character", "world"} else options | {"world": STARTER})
    await game.enter(await game.engine.sessions.new(game.actor, wishes))


async def new(game: Game, text: str) -> None:
    """What comes before the options is a character, or else a world. With neither, the present ones play on."""
    name, options = _options(text)
    if name:
        worlds = {listed.name.casefold() for listed in await game.engine.catalog.listings(GUILD, Kind.WORLD)}
        options["world" if name.casefold() in worlds and "world" not in options else "character"] = name
    if not options:
        return await fresh(game, "")
    if not options.keys() & {"character", "world"}:
        choices = await game.engine.setups.choices(game.actor)
        options |= {entry.kind: entry.name for entry in (choices.character, choices.world) if entry}
    return await start(game, options)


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
        insight = await game.engine.receipts.insight(game.actor)
    layout, story = insight.layout, insight.layout.story
    session, cast = story.session, story.cast
    chapters = sum(not chapter.overview for chapter in story.chapters)
    cost = "at an unknown price" if session.cost is None else f"for ${session.cost:,.4f}"
    rows = {
        "Session": session.id,
        "Title": session.title,
        "Character": cast.character.name,
        "World": cast.world.name if cast.world else "",
        "Model": cast.model,
        "Rules": listing([rule.name for rule in cast.rules]),
        "You play": listing([persona.name for persona in story.personas]),
        "Story": f"{counted(insight.messages, 'message')}, {len(story.messages):,} of them in the prompt word for word",
        "Memory": f"{counted(chapters, 'chapter')}, {counted(len(story.pins), 'pin')}",
        "Context": f"{layout.tokens:,} of {layout.window:,} tokens",
        "Used": f"{counted(session.tokens, 'token')}, {cost}",
        "Lore": listing([*insight.lore, *insight.triggered]),
        "Last recalled": "\n".join(excerpt(str(source.passage), 80) for source in insight.recalled),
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
    words, formats = text.casefold().split(), [format.value for format in SagaFormat]
    format = next((SagaFormat(word) for word in words if word in formats), SagaFormat.ARCHIVE)
    id = " ".join(word for word in words if word != format)
    if not re.fullmatch(r"[0-9a-f]*", id):
        raise ThreadbardError(f"Give a session's id, a format or both. The formats are {listing(formats)}.")
    with game.display.busy("Exporting"):
        saga = await game.engine.transfer.export(game.actor, id or None)
        [file] = await asyncio.to_thread(write_saga, saga, format, sys.maxsize)
    game.display.say(f"Saved {files.save(file)}")


async def import_story(game: Game, text: str) -> None:
    name, options = _options(text)
    wishes = await _wishes(game, options)
    with game.display.busy("Importing"):
        file = await asyncio.to_thread(files.read, name)
        saga = await asyncio.to_thread(read_saga, file.data, file.name)
        session = await game.engine.transfer.adopt(game.actor, saga, wishes)
    game.display.note(f"Imported {counted(len(saga.lines), 'message')}.\n")
    await game.enter(session)


def _options(text: str) -> tuple[str, dict[str, str]]:
    """The words before the first `name:`, and each name's value."""
    head, *rest = (part.strip() for part in OPTION.split(text))
    return head, {name.lower(): value for name, value in zip(rest[::2], rest[1::2], strict=True) if value}


async def _wishes(game: Game, options: dict[str, str]) -> Wishes:
    greeting = options.get("greeting")
    if greeting and not re.fullmatch(r"[0-9]{1,6}", greeting):
        raise ThreadbardError("A greeting goes by its number. `/character show` lists them.")
    character, world = [
        await resolve(game, kind, options[kind]) if kind in options else None for kind in (Kind.CHARACTER, Kind.WORLD)
    ]
    return Wishes(character, world, options.get("model"), int(greeting) if greeting else None)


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
    casts = await game.engine.sessions.casts(GUILD, sessions)
    return [
        (s.id, s.title or f"({(casts[s.id].world or casts[s.id].character).name}, no posts)", age(s.used_at))
        for s in sessions
    ]
