import re
from pathlib import Path

import pytest

from bot.cli.environment import variables
from cogs.application import PERMISSIONS
from docs.generate import pages

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


async def test_the_references_match_the_code():
    for path, text in (await pages()).items():
        assert path.read_text("utf-8") == text, f"{path.name} is stale. Run: uv run python docs/generate.py"


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    links = re.findall(r"(?:\]\(|src=\"|href=\")(?!\w+:)([^\s)\"]+)", text)
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_example_names_every_setting_and_no_other():
    example = (ROOT / ".env.example").read_text("utf-8")
    assert set(re.findall(r"\b((?:THREADBARD|DISCORD)_\w+)=", example)) == set(variables().values())


def test_the_discord_page_explains_each_permission_of_the_invite_link():
    section = prose(ROOT / "docs" / "discord.md").partition("## Permissions")[2].partition("\n## ")[0]
    names = re.findall(r"^\| (\w[\w ]+) \|", section, re.MULTILINE)[1:]
    assert type(PERMISSIONS)(**{name.lower().replace(" ", "_"): True for name in names}) == PERMISSIONS
