"""A prompt as a text file, for a member to read."""

from bot.library.formats.write import File
from bot.story.prompt.builder import Prompt


def prompt_file(prompt: Prompt) -> File:
    """Each message of the request in order, under a heading that names its role."""
    story = prompt.layout.story
    parts = [f"The prompt for {story.setup.name}, to {prompt.request.model}: about {prompt.tokens:,} tokens."]
    parts += [f"======== {turn.role} ========\n{turn.text}" for turn in prompt.request.turns]
    return File(f"prompt-{story.session.id}.txt", ("\n\n".join(parts) + "\n").encode(errors="replace"))
