"""Messages that the bot handles under its own name."""

import time

from discord import MessageType

from .. import payloads
from ..errors import Error, need, valid
from ..objects import Message
from .table import route

MESSAGES = "/channels/{channel}/messages"


def permit_extras(call, channel, body):
    extras = {"embed_links": body.get("embeds"), "attach_files": call.files}
    call.world.permit(call.world.bot, channel, *(name for name, used in extras.items() if used))


@route("POST", MESSAGES)
def send_message(call):
    world, channel = call.world, call.channel()
    call.spend("send", channel.id)
    world.permit_posting(world.bot, channel)
    permit_extras(call, channel, call.body)
    message = Message(channel, world.bot)
    if reference := call.body.get("message_reference"):
        call.channel("read_message_history")
        target = channel.log.get(int(reference["message_id"]))
        if target and not target.deleted:
            message.type, message.reply_to = MessageType.reply, target
        else:
            valid(reference.get("fail_if_not_exists") is False, "the message to reply to is unknown")
    return payloads.message(world.post(message, call.body, call.files))


@route("GET", MESSAGES)
def get_history(call):
    channel = call.channel()
    limit = int(call.query.get("limit", 50))
    valid(1 <= limit <= 100, "limit is outside 1 to 100")
    found = channel.history if channel.permissions(call.world.bot).read_message_history else []
    if "after" in call.query:
        found = [each for each in found if each.id > int(call.query["after"])][:limit]
    elif "around" in call.query:
        earlier = sum(each.id < int(call.query["around"]) for each in found)
        found = found[max(0, earlier - limit // 2) :][:limit]
    else:
        found = [each for each in found if each.id < int(call.query.get("before", 2**64))][-limit:]
    listed = [payloads.message(each) for each in reversed(found)]
    for message in listed:
        message.pop("member", None)  # only the gateway tells an author's roles
    return listed


@route("GET", MESSAGES + "/{message}")
def get_message(call):
    return payloads.message(call.message(call.channel("read_message_history")))


@route("PATCH", MESSAGES + "/{message}")
def edit_message(call):
    channel = call.channel()
    call.spend("edit", channel.id)
    message = call.message(channel)
    need(message.author is call.world.bot, Error.NOT_THE_AUTHOR)
    return payloads.message(call.world.edit(message, call.body, call.files))


@route("DELETE", MESSAGES + "/{message}")
def delete_message(call):
    message = call.message(call.channel())
    if message.author is not call.world.bot:
        call.channel("manage_messages")
    call.world.delete(message)


@route("POST", "/channels/{channel}/typing")
def typing(call):
    channel = call.channel()
    call.world.permit_posting(call.world.bot, channel)
    channel.typing.append(time.monotonic())
