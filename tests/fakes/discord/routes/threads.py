"""Channels, threads and who is in them."""

from discord import ChannelType

from .. import payloads
from ..errors import Error, need, valid
from .messages import permit_extras
from .table import route

CHANNEL = "/channels/{channel}"
MEMBER = CHANNEL + "/thread-members/{user}"


@route("GET", CHANNEL)
def get_channel(call):
    return payloads.channel(call.channel())


@route("POST", CHANNEL + "/threads")
def create_thread(call):
    world, parent, body = call.world, call.channel(), call.body
    settings = _given(body, "auto_archive_duration", "invitable")
    if parent.type is not ChannelType.forum:
        private = body.get("type") != ChannelType.public_thread.value
        return payloads.channel(world.open_thread(world.bot, parent, body["name"], private=private, **settings))
    first = valid(body.get("message"), "a forum post needs a message")
    permit_extras(call, parent, first)
    names = {str(tag): name for name, tag in parent.tags.items()}
    tags = [valid(names.get(str(tag)), f"the forum has no tag {tag}") for tag in body.get("applied_tags", ())]
    post = world.open_post(world.bot, parent, body["name"], tags, first, call.files, **settings)
    return payloads.channel(post) | {"message": payloads.message(post.last)}


@route("POST", CHANNEL + "/messages/{message}/threads")
def create_thread_from_message(call):
    world, parent = call.world, call.channel()
    settings = _given(call.body, "auto_archive_duration")
    thread = world.open_thread(world.bot, parent, call.body["name"], start=call.message(parent), **settings)
    return payloads.channel(thread)


@route("PATCH", CHANNEL)
def modify_thread(call):
    thread = call.thread()
    changes = _given(call.body, "name", "archived", "locked", "invitable", "auto_archive_duration")
    if changes.get("name", thread.name) != thread.name:
        call.spend("rename", thread.id)
    call.world.modify_thread(call.world.bot, thread, **changes)
    return payloads.channel(thread)


@route("DELETE", CHANNEL)
def delete_thread(call):
    thread = call.thread()
    call.channel("manage_threads")
    call.world.delete_channel(thread)
    return payloads.channel(thread)


@route("GET", CHANNEL + "/users/@me/threads/archived/private")
def get_joined_archived_threads(call):
    threads = call.channel("read_message_history").threads
    joined = [each for each in threads if each.private and each.archived and call.world.bot in each.members]
    return {"threads": [payloads.channel(each) for each in reversed(joined)], "members": [], "has_more": False}


@route("GET", MEMBER)
def get_thread_member(call):
    thread = call.thread()
    member = call.member(thread.server)
    need(member in thread.members, Error.UNKNOWN_MEMBER)
    return payloads.thread_member(thread, member)


@route("POST", CHANNEL + "/thread-members/@me")
def join_thread(call):
    thread = call.thread()
    need(not thread.archived, Error.THREAD_ARCHIVED)
    thread.members.add(call.world.bot)


@route("PUT", MEMBER)
def add_thread_member(call):
    thread = call.thread()
    call.world.add_to_thread(call.world.bot, thread, call.member(thread.server))


@route("DELETE", MEMBER)
def remove_thread_member(call):
    thread = call.thread()
    call.world.remove_from_thread(call.world.bot, thread, call.member(thread.server))


def _given(body, *keys):
    return {key: body[key] for key in keys if body.get(key) is not None}
