import re

import pytest

from bot.errors import SettingsError
from bot.paths import data_dir
from bot.story.prompt.templates import read_templates, templates
from tests.story.game import Game


@pytest.fixture
def file(settings):
    settings.state_dir.mkdir()
    return settings.state_dir / "prompts.yaml"


async def test_the_keys_of_the_file_are_replaced_and_no_others(settings, model, file):
    shipped = templates()
    file.write_text("base: Be {char}, in {{verse}}.\nlengths:\n  medium: Write {{two}} lines.\n")
    async with Game(settings) as game:
        await game.play(await game.start(), "Hello.")
    system = model.calls[0].messages[0]["content"]
    assert system.startswith("Be Mira, in {verse}.")
    assert "Write {two} lines." in system
    assert shipped.general_audience in system
    assert templates() == shipped


async def test_a_bad_file_stops_the_start(settings, file):
    file.write_text("base: Be {name}.")
    with pytest.raises(SettingsError, match=r"prompts\.yaml cannot be used\. `base` has \{name\}"):
        await Game(settings).__aenter__()


def test_an_empty_file_or_a_copy_of_the_original_changes_nothing(file):
    for content in b"# Nothing yet.\n", (data_dir() / "prompts.yaml").read_bytes():
        file.write_bytes(content)
        assert read_templates(file) == templates()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("bsae: Hello.", "no key `bsae`. Did you mean `base`?"),
        ("lengths: {shrot: Brief.}", "no key `lengths.shrot`. Did you mean `lengths.short`?"),
        ("lengths: Brief.", "`lengths` should hold keys"),
        ("- base", "It should hold keys"),
        ("base:", "`base` should be some text"),
        ("begins: [Go.]", "`begins` should be some text"),
        ("base: Be {character}.", "`base` has {character}, which cannot be filled in. It takes {char}."),
        ("base: Be {{char}}.", "`base` has {{char}}"),
        ("base: Be {}.", "`base` has {}"),
        ("base: Be {char.upper}.", "`base` has {char.upper}"),
        ("base: Be {char:d}.", "`base` has {char:d}"),
        ("base: Be {char!x}.", "`base` has {char!x}"),
        ("base: Be {char.", "`base` has a lone brace"),
        ("lengths:\n  short: Be {char}.", "`lengths.short` has {char}, which cannot be filled in. It takes no"),
        ("pins: Some facts.", "`pins` needs {text}"),
        ("base: Hello.\n\ttable: Hi.", "not valid YAML (line 2"),
    ],
)
def test_a_mistake_is_named(file, content, complaint):
    file.write_text(content)
    with pytest.raises(SettingsError, match=re.escape(complaint)):
        read_templates(file)


def test_a_file_that_cannot_be_read_is_not_passed_over(file):
    file.mkdir()  # as Docker makes it, when the file to be mounted is missing
    with pytest.raises(SettingsError, match="cannot be read"):
        read_templates(file)
