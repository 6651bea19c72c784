"""The bot's identity, its commands and its servers."""

from discord import ApplicationFlags

from .. import checks, payloads
from ..objects import BOT_ID, snowflake
from .table import route


@route("GET", "/users/@me")
def get_self(call):
    return payloads.user(call.world.bot)


@route("GET", "/oauth2/applications/@me")
def get_application(call):
    world = call.world
    return {
        "id": str(BOT_ID),
        "name": world.bot.name,
        "description": "",
        "icon": None,
        "verify_key": "",
        "bot_public": False,
        "bot_require_code_grant": False,
        "owner": payloads.user(world.operator),
        "approximate_guild_count": sum(server.has_bot for server in world.servers.values()),
        "flags": ApplicationFlags(gateway_message_content_limited=world.gateway.privileged.message_content).value,
    } | world.portal


@route("GET", "/gateway/bot")
def get_gateway(call):
    starts = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
    return {"url": call.world.gateway.url, "shards": call.world.gateway.shards, "session_start_limit": starts}


@route("GET", "/applications/{application}/commands")
def get_commands(call):
    return call.world.commands.get(None, [])


@route("PUT", "/applications/{application}/commands")
def sync_commands(call):
    return _sync(call, None)


@route("PUT", "/applications/{application}/guilds/{server}/commands")
def sync_server_commands(call):
    return _sync(call, call.server().id)


@route("GET", "/guilds/{server}/members/{user}")
def get_member(call):
    server = call.server()
    return payloads.member(server, call.member(server))


@route("DELETE", "/users/@me/guilds/{server}")
def leave_server(call):
    call.server().expel_bot()


def _sync(call, server_id):
    checks.commands(call.body)
    common = {"application_id": str(BOT_ID), "description": ""} | ({"guild_id": str(server_id)} if server_id else {})
    call.world.commands[server_id] = [common | command | {"id": str(snowflake())} for command in call.body]
    return call.world.commands[server_id]
