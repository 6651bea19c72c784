"""Commands that choose which story is being played."""

from collections.abc import Sequence

from bot.cli.terminal.command import CommandGroup, split_options
from bot.cli.terminal.entries import SESSION_OPTIONS, session_options
from bot.cli.terminal.game import GUILD, Game
from bot.errors import NotFoundError, ThreadbardError
from bot.library.entries import World
from bot.records import Kind, Session
from bot.story.sessions.cast import CastListing
from bot.text import age, counted, excerpt, join_names

STARTER_WORLD = "The Nine-Day Ebb"
SESSIONS_TO_PICK_FROM = 15

group = CommandGroup("Sessions")


@group.command("/session info")
async def show_info(game: Game) -> None:
    """This session's setup, and what the model sees."""
    with game.display.busy("Measuring"):
        info = await game.engine.inspection.info(game.actor)
    layout, story = info.layout, info.layout.story
    session, setup = story.session, story.setup
    chapters = sum(not chapter.is_overview for chapter in story.chapters)
    cost = "at an unknown price" if session.cost is None else f"for ${session.cost:,.4f}"
    rows = {
        "Session": session.id,
        "Title": session.title,
        "Character": "" if setup.others else setup.character.name,
        "Cast": "\n".join(f"{one.character.name} ({one.status})" for one in CastListing.of(story) if setup.others),
        "World": setup.world.name if setup.world else "",
        "Model": setup.model,
        "Rules": join_names([rule.name for rule in setup.rules]),
        "You play": story.user,
        "Story": f"{counted(info.messages, 'message')}, {len(story.messages):,} of them in the prompt word for word",
        "Memory": f"{counted(chapters, 'chapter')}, {counted(len(story.pins), 'pin')}",
        "Journal": await game.engine.journal.status(story),
        "Context": f"{layout.tokens:,} of {layout.window:,} tokens",
        "Used": f"{counted(session.tokens, 'token')}, {cost}",
        "Lore": join_names([*info.lore, *info.triggered]),
        "Lore left out": join_names(info.left_out),
        "Last recalled": "\n".join(excerpt(str(source.passage), 80) for source in info.recalled),
    }
    game.display.fields(rows)


@group.command("/session new", "[character:X] [world:X]")
async def new(game: Game, text: str) -> None:
    """Start another story.

    A bare name is a world if the library has one of that name, and otherwise a character.
    With no character or world, the present ones play on.
    """
    name, options = split_options(text, *SESSION_OPTIONS)
    if name:
        worlds = await game.engine.catalog.listings(GUILD, Kind.WORLD)
        is_world = "world" not in options and name.casefold() in {world.name.casefold() for world in worlds}
        options["world" if is_world else "character"] = name
    if not options:
        await fresh(game, "")
        return
    if not options.keys() & {"character", "world"}:
        choices = await game.engine.setups.choices(game.actor)
        brings_cast = isinstance(choices.world, World) and bool(choices.world.cast)
        entries = [choices.world] if brings_cast else [choices.character, choices.world]
        options |= {entry.kind: entry.name for entry in entries if entry}
    await start(game, options)


@group.command("/session continue", "[ID]")
async def resume(game: Game, id: str) -> None:
    """Go back to one."""
    await game.resume(id or await _pick(game))


@group.command("/session list")
async def list_sessions(game: Game) -> None:
    """This directory's sessions."""
    sessions = await game.engine.sessions.visible(game.actor)
    game.display.table(await _rows(game, sessions))


@group.command("/session delete", "[ID]")
async def delete(game: Game, id: str) -> None:
    """Delete one for good."""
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


@group.command("/fresh", "[carry]")
async def fresh(game: Game, text: str) -> None:
    """A new session with the same setup."""
    if text.casefold() not in ("", "carry"):
        raise ThreadbardError("Write /fresh, or /fresh carry to bring the recap and the pins along.")
    with game.display.busy("Starting afresh"):
        session = await game.engine.sessions.fresh(game.actor, carry=bool(text))
    game.display.note(f"/session continue {game.session.id} goes back to the story so far.\n")
    await game.enter(session)


group.add("/reset", "[carry]", "The same as /fresh", fresh)


async def start(game: Game, options: dict[str, str]) -> None:
    """Start a session with options as the player typed them. With no character or world, it is in the starter world."""
    if not options.keys() & {"character", "world"}:
        options = options | {"world": STARTER_WORLD}
    session = await game.engine.sessions.new(game.actor, await session_options(game, options))
    await game.enter(session)


async def _pick(game: Game) -> str:
    """Ask which of the latest sessions to play, and return its id."""
    sessions = (await game.engine.sessions.visible(game.actor))[:SESSIONS_TO_PICK_FROM]
    if not sessions:
        raise NotFoundError("Nothing has been played in this directory yet. `threadbard play` starts a story.")
    rows = await _rows(game, sessions)
    game.display.table((str(number), *row) for number, row in enumerate(rows, 1))
    answer = await game.keyboard.read("Which? [1] ")
    if answer is None:
        raise ThreadbardError("No session was chosen.")
    for number, session in enumerate(sessions, 1):
        if (answer.casefold() or "1") in (str(number), session.id):
            return session.id
    raise NotFoundError(f"That is none of them. Choose a number from 1 to {len(sessions)}.")


async def _rows(game: Game, sessions: Sequence[Session]) -> list[tuple[str, str, str]]:
    """Each session's id, title and age."""
    setups = await game.engine.sessions.loaded_setups(GUILD, sessions)
    rows = []
    for session in sessions:
        setup = setups[session.id]
        title = session.title or f"({(setup.world or setup.character).name}, no posts)"
        rows.append((session.id, title, age(session.used_at)))
    return rows
