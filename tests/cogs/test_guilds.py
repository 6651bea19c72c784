"""Which servers are served."""

import pytest

from bot.settings import Settings
from tests.fakes.discord import payloads

CLOSED = "has not opened it to this server"


class Abroad:
    """A server that a stranger owns."""

    def __init__(self, discord):
        self.server = discord.server("Abroad")
        self.hall = self.server.channel()
        self.stranger = self.server.owner = self.server.member("Stranger")

    async def is_served(self):
        return CLOSED not in (await self.stranger.slash(self.hall, "session list")).text


@pytest.fixture
def abroad(offline_harness):
    return Abroad(offline_harness.discord)


def team(*members):
    """The first owns it. A membership state of 1 is an invitation, and 2 is a member."""
    listed = [{"user": payloads.user(user), "membership_state": state, "role": "developer"} for user, state in members]
    return {"id": "7", "name": "Team", "icon": None, "owner_user_id": str(members[0][0].id), "members": listed}


async def test_a_stranger_is_told_whom_to_ask_until_the_operator_joins(abroad, harness):
    harness.expected_refusals = ["get_member"]
    refused = await abroad.stranger.slash(abroad.hall, "session new", character="Mira")
    assert "Ask Operator" in refused.text
    assert await abroad.stranger.autocomplete(abroad.hall, "session new", character="") == {}
    await abroad.stranger.say(await abroad.stranger.open_thread(abroad.hall), "Anyone there?")
    await harness.discord.quiet()
    assert not list(harness.settings.state_dir.rglob(f"{abroad.server.id}*"))

    abroad.server.member("Operator", same_as=harness.discord.operator)
    assert (await abroad.stranger.slash(abroad.hall, "character create")).form
    await harness.play(await harness.open(abroad.stranger, abroad.hall), "I knock.", by=abroad.stranger)


@pytest.mark.parametrize(("state", "is_served"), [(1, False), (2, True)])
async def test_a_member_of_the_team_counts_once_they_have_accepted(abroad, offline_harness, state, is_served):
    colleague = abroad.server.member("Colleague")
    offline_harness.discord.portal["team"] = team((offline_harness.alice, 2), (colleague, state))
    await offline_harness.start()
    assert await abroad.is_served() == is_served
    offline_harness.expected_refusals = [call.route for call in offline_harness.discord.calls if call.status == 404]


async def test_a_server_with_stories_stays_served(abroad, offline_harness, no_lull):
    await offline_harness.start(guilds="any")
    thread = await offline_harness.open(abroad.stranger, abroad.hall)
    await offline_harness.restart(guilds=frozenset())
    await offline_harness.play(thread, "I knock.", by=abroad.stranger)


async def test_a_database_without_stories_does_not_count(abroad, offline_harness):
    offline_harness.expected_refusals = ["get_member"]
    await offline_harness.start(guilds="any")
    await abroad.stranger.slash(abroad.hall, "persona set", name="Iris")
    assert list(offline_harness.settings.state_dir.rglob(f"{abroad.server.id}.db"))
    await offline_harness.restart(guilds=frozenset())
    assert not await abroad.is_served()


async def test_a_failed_look_for_the_operator_is_not_a_verdict(abroad, harness):
    abroad.server.member("Operator", same_as=harness.discord.operator)
    harness.discord.fail("get_member", 503)
    assert "having trouble" in (await abroad.stranger.slash(abroad.hall, "help")).text
    assert await abroad.is_served()


async def test_commands_that_were_installed_without_the_bot_answer_with_the_invite_link(harness):
    harness.discord.gateway.dispatch("GUILD_DELETE", harness.server, {"id": str(harness.server.id)})
    answered = await harness.alice.slash(harness.hall, "session new", character="Mira")
    assert f"oauth2/authorize?client_id={harness.discord.bot.id}&scope=bot" in answered.text


@pytest.mark.parametrize(("written", "read"), [(" Any ", "any"), ("1, 2", {1, 2}), ("", set())])
def test_the_setting_takes_ids_or_any(monkeypatch, written, read):
    monkeypatch.setenv("THREADBARD_GUILDS", written)
    assert Settings().guilds == read
