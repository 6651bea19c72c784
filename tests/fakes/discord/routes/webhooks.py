"""A channel's webhooks and their messages."""

from datetime import timedelta

from discord import utils

from .. import checks, payloads
from ..errors import Error, need, valid
from ..objects import Message, Thread, User
from .table import route

WEBHOOK = "/webhooks/{webhook}/{token}"
MESSAGE = WEBHOOK + "/messages/{message}"


@route("GET", "/channels/{channel}/webhooks")
def list_webhooks(call):
    return [payloads.webhook(each) for each in _managed_channel(call).webhooks]


@route("POST", "/channels/{channel}/webhooks")
def create_webhook(call):
    return payloads.webhook(call.world.add_webhook(call.world.bot, _managed_channel(call), call.body["name"]))


@route("POST", WEBHOOK)
def execute_webhook(call):
    webhook, channel = _destination(call)
    call.spend("webhook sends", webhook.channel.id)
    name, avatar = call.body.get("username", webhook.name), call.body.get("avatar_url")
    checks.webhook_name(name)
    checks.size("avatar_url", avatar, 2048)
    valid(avatar is None or avatar.startswith(("https://", "http://")), "avatar_url is not a web address")
    message = Message(channel, User(name.strip(), webhook.id, bot=True), webhook=webhook, avatar=avatar)
    call.world.post(message, call.body, call.files)
    return payloads.message(message) if call.flag("wait") else None


@route("GET", MESSAGE)
def get_webhook_message(call):
    return payloads.message(_own_message(call))


@route("PATCH", MESSAGE)
def edit_webhook_message(call):
    message = _own_message(call)
    if utils.utcnow() - utils.snowflake_time(message.id) > timedelta(hours=1):
        call.spend("old edit", message.channel.id)
    return payloads.message(call.world.edit(message, call.body, call.files))


@route("DELETE", MESSAGE)
def delete_webhook_message(call):
    call.world.delete(_own_message(call))


def _managed_channel(call):
    channel = call.channel("manage_webhooks")
    need(not isinstance(channel, Thread), Error.WRONG_CHANNEL_TYPE, "a thread has no webhooks of its own")
    return channel


def _destination(call):
    webhook = need(call.world.webhooks.get(int(call.path["webhook"])), Error.UNKNOWN_WEBHOOK)
    need(call.path["token"] == webhook.token, Error.INVALID_WEBHOOK_TOKEN)
    call.spend("webhook", webhook.id)
    channel = call.world.channels.get(int(call.query.get("thread_id", webhook.channel.id)))
    need(channel and channel.home is webhook.channel, Error.UNKNOWN_CHANNEL)
    return webhook, channel


def _own_message(call):
    webhook, channel = _destination(call)
    message = call.message(channel)
    need(message.webhook is webhook, Error.UNKNOWN_MESSAGE, "another author sent it")
    return message
