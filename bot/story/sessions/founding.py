"""The cast that a session begins with: a world's own, or the characters that an imported chat names."""

import secrets
from collections.abc import Sequence
from contextlib import suppress

from bot.errors import NotFoundError, ThreadbardError
from bot.library.catalog import Catalog, same_name
from bot.library.entries import Character, World
from bot.library.formats.story_file import StoryFile
from bot.records import FIRST_CAST_MEMBER, MOST_CAST_MEMBERS, CastMember, Kind
from bot.remedies import Remedy, Wording, with_remedy
from bot.storage.store import Transaction
from bot.story.cast.characters import CastCharacter, by_name
from bot.text import counted, join_names

MISSING_NAMES_SHOWN = 8


def new_cast_id() -> int:
    """A random id, so that a character who joins never inherits the whispers of one who was removed."""
    return 2 + secrets.randbelow(2**31 - 2)


def require_can_join(cast: Sequence[CastCharacter], new: CastCharacter) -> None:
    """Refuse a character who cannot join that cast."""
    if len(cast) >= MOST_CAST_MEMBERS:
        raise ThreadbardError(f"A cast has {MOST_CAST_MEMBERS} characters at most. Remove one first.")
    for name in new.names:
        if by_name(cast, name):
            raise ThreadbardError(f"The cast already has a character named {name}.")
    narrators = [character for character in cast if character.is_narrator]
    if narrators and new.is_narrator:
        raise ThreadbardError(f"{narrators[0].name} is the narrator already, and a story has one at most.")


async def cast_of_world(db: Transaction, catalog: Catalog, world_id: int) -> tuple[CastMember, ...]:
    """The cast that a world brings along. Most bring none."""
    world = await catalog.load(db, world_id)
    if not isinstance(world, World) or not world.cast:
        return ()
    stored = await db.entries.read(world_id)
    author = stored[0].author if stored else None  # the intros are their words
    cast: list[CastCharacter] = []
    for part in world.cast:
        card = await _card(db, catalog, part.name)
        if not card:
            missing = f"“{world.name}” is played with {part.name}, who is not in the library."
            raise NotFoundError(missing, Remedy.IMPORT_CHARACTER)
        cast_member = CastMember(
            id=new_cast_id() if cast else FIRST_CAST_MEMBER,
            character=await catalog.id_for_play(db, Kind.CHARACTER, part.name),
            role=part.role,
            intro=" ".join(part.intro.split()),
            intro_author=author if part.intro else None,
        )
        character = CastCharacter(cast_member, card)
        require_can_join(cast, character)
        cast.append(character)
    return tuple(character.cast_member for character in cast)


async def with_library_cards(db: Transaction, catalog: Catalog, chat: StoryFile, chosen: str | None) -> StoryFile:
    """Give the characters whom a chat only names their cards. Those whom the library lacks leave its cast.

    A character whom the importer has `chosen` plays alone.
    """
    if not any(saved.name for saved in chat.cast):
        return chat
    if chosen:
        name = (await catalog.item(db, Kind.CHARACTER, chosen)).entry.name
        return chat.model_copy(update={"cast": tuple(saved for saved in chat.cast if same_name(saved.name, name))[:1]})

    cast: list[CastCharacter] = []
    kept = []
    for saved in chat.cast:
        card = await _card(db, catalog, saved.name)
        if card:
            character = CastCharacter(CastMember(id=saved.id, character=0, role=saved.role), card)
            with suppress(ThreadbardError):  # `missing_notice` tells of them
                require_can_join(cast, character)
                cast.append(character)
                kept.append(saved.model_copy(update={"character": card}))
    return chat.model_copy(update={"cast": tuple(kept), "character": cast[0].card if cast else None})


def missing_notice(chat: StoryFile, cast: Sequence[CastCharacter], wording: Wording) -> str:
    """Tell the importer of a group chat who of its characters is not in the session's cast, if anyone."""
    missing = [saved.name for saved in chat.cast if saved.name and not by_name(cast, saved.name)]
    if not missing:
        return ""
    shown = missing[:MISSING_NAMES_SHOWN]
    if len(missing) > len(shown):
        shown.append(counted(len(missing) - len(shown), "other"))
    return with_remedy(f"Missing from the cast: {join_names(shown)}. Their lines stay.", Remedy.COMPLETE_CAST, wording)


async def _card(db: Transaction, catalog: Catalog, name: str) -> Character | None:
    item = await catalog.lookup(db, Kind.CHARACTER, name)
    return item.entry if item and isinstance(item.entry, Character) else None
