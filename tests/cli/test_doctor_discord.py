"""What `doctor` says about the application's settings in the Developer Portal."""

from pydantic import SecretStr

from bot.cli.commands import doctor


async def test_an_interactions_endpoint_and_a_code_grant_are_faults(run, discord, settings):
    discord.portal = {"interactions_endpoint_url": "https://example.com/hook", "bot_require_code_grant": True}
    ran = await run(doctor, settings=settings.model_copy(update={"discord_token": SecretStr(discord.token)}))
    endpoint, grant = [line for line in ran.out.splitlines() if line.startswith("FAIL")]
    assert "clear Interactions Endpoint URL" in endpoint
    assert "switch off Requires OAuth2 Code Grant" in grant
    assert ran.code == 1
