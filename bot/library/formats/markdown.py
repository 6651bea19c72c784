"""A story as a page to read: the chosen takes, without the hidden lines."""

import re

from bot.library.formats.story_file import Line, StoryFile
from bot.library.formats.text import clean_name
from bot.records import Role
from bot.text import join_names, without_comments

_MARKUP = re.compile(r"[\\`*_\[\]<>#&~]")
# A post keeps its emphasis, but cannot open an HTML tag, load a picture or pass for another speaker's heading.
_ACTIVE = re.compile(r"(?<!\\)\\*(<(?=[A-Za-z/!?])|(?<=!)\[)|^( {0,3})(?=#{1,6}(?:\s|$)|```|~~~)", re.MULTILINE)


def write_markdown(story_file: StoryFile, stretch: range) -> bytes:
    """The lines in `stretch`, under the story's title."""
    blocks = [f"# {_literal(story_file.title or story_file.character_name) or 'Story'}"]
    if len(story_file.cast) > 1:
        blocks.append(f"With {join_names([_literal(name) for name in story_file.cast_names.values()])}.")
    if story_file.recap and stretch.start == 0:
        blocks += ["## Previously", _inert(story_file.recap)]
    lines = story_file.lines[stretch.start : stretch.stop]
    blocks += (_block(line, has_cast=len(story_file.cast) > 1) for line in lines if not line.hidden)
    return ("\n\n".join(blocks) + "\n").encode()


def _block(line: Line, *, has_cast: bool) -> str:
    if not line.role.is_spoken:
        return "> " + _inert(line.text).replace("\n", "\n> ")
    heading = _literal(line.speaker)
    if has_cast and line.role is Role.CHARACTER and line.whisper_to is not None:  # a post says so itself
        heading += ", in a whisper"
    text = without_comments(line.text) if line.role is Role.CHARACTER else line.text
    return f"### {heading}\n\n{_inert(text)}"


def _literal(name: str) -> str:
    """A name in which no character is markup."""
    return _MARKUP.sub(r"\\\g<0>", clean_name(name))


def _inert(text: str) -> str:
    """A text with a backslash before each heading, code fence, tag and picture."""

    def escaped(found: re.Match[str]) -> str:
        opener = found[1]
        if opener is None:  # the indent before a heading or a fence
            return f"{found[0]}\\"
        backslashes = found[0].removesuffix(opener)  # doubled, or the last would undo ours
        return f"{backslashes * 2}\\{opener}"

    return _ACTIVE.sub(escaped, text)
