"""Objects as the API writes them."""

import mimetypes
import time
from datetime import timedelta

from discord import ChannelFlags, utils

from .objects import BOT_ID, Thread


def timestamp(snowflake):
    return utils.snowflake_time(snowflake).isoformat()


def edited_timestamp(message):
    if message.now.at == message.versions[0].at:
        return None
    return (utils.utcnow() - timedelta(seconds=time.monotonic() - message.now.at)).isoformat()


def user(who):
    return {
        "id": str(who.id),
        "username": who.name,
        "global_name": None,
        "discriminator": "0",
        "avatar": None,
        "bot": who.bot,
    }


def member(server, who):
    roles = [role(server, who.id)["id"]] if who.id in server.permissions else []
    return {"user": user(who), "roles": roles, "joined_at": timestamp(server.id), "flags": 0}


def role(server, user_id):
    """Everyone holds their permissions through a role of their own, which shares their id."""
    return {"id": str(user_id), "name": f"role of {user_id}", "permissions": str(server.permissions[user_id].value)}


def guild(server):
    bot = server.world.bot
    everyone = {"id": str(server.id), "name": "@everyone", "permissions": "0"}
    return {
        "id": str(server.id),
        "name": server.name,
        "owner_id": str(server.owner.id),
        "preferred_locale": "en-US",
        "roles": [everyone, *(role(server, user_id) for user_id in server.permissions)],
        "members": [member(server, bot)],
        "member_count": len(server.permissions),
        "channels": [channel(each) for each in server.channels],
        "threads": [channel(each) for each in server.threads if each.shows_to(bot) and not each.archived],
    }


def channel(it):
    common = {
        "id": str(it.id),
        "guild_id": str(it.server.id),
        "type": it.type.value,
        "name": it.name,
        "last_message_id": next((str(each.id) for each in reversed(it.log.values()) if not each.ephemeral), None),
    }
    if isinstance(it, Thread):
        state = {key: getattr(it, key) for key in ("archived", "locked", "invitable", "auto_archive_duration")}
        return common | {
            "parent_id": str(it.parent.id),
            "owner_id": str(it.owner.id),
            "message_count": len(it.log),
            "member_count": len(it.members),
            "applied_tags": [str(tag) for tag in it.tags.values()],
            "thread_metadata": state | dict.fromkeys(("archive_timestamp", "create_timestamp"), timestamp(it.id)),
        }
    plain_tag = {"moderated": False, "emoji_id": None, "emoji_name": None}
    return common | {
        "position": 0,
        "nsfw": it.nsfw,
        "flags": ChannelFlags.require_tag.flag if it.require_tag else 0,
        "available_tags": [{"id": str(tag), "name": name, **plain_tag} for name, tag in it.tags.items()],
        "permission_overwrites": [
            {"id": str(user_id), "type": 1, "allow": "0", "deny": str(denied.value)}
            for user_id, denied in it.denied.items()
        ],
    }


def thread_member(thread, who):
    return {"id": str(thread.id), "user_id": str(who.id), "join_timestamp": timestamp(thread.id), "flags": 0}


def webhook(it):
    return {
        "id": str(it.id),
        "type": 1,
        "name": it.name,
        "avatar": None,
        "guild_id": str(it.channel.server.id),
        "channel_id": str(it.channel.id),
        "user": user(it.creator),
        "application_id": str(it.creator.id) if it.creator.bot else None,
    } | ({"token": it.token} if it.creator.id == BOT_ID or not it.creator.bot else {})


def attachment(it):
    url = f"{it.url}?ex=ffffffff&is=0&hm=signature"
    kind, _ = mimetypes.guess_type(it.file.name)
    data = {"id": str(it.id), "filename": it.file.name, "size": len(it.file.data), "url": url, "proxy_url": url}
    return data | ({"content_type": kind} if kind else {})


def message(it, *, with_reference=True):
    server, now = it.channel.server, it.now
    data = {
        "id": str(it.id),
        "channel_id": str(it.channel.id),
        "guild_id": str(server.id),
        "type": it.type.value,
        "author": user(it.author),
        "timestamp": timestamp(it.id),
        "edited_timestamp": edited_timestamp(it),
        "content": now.content,
        "components": now.components,
        "flags": now.flags,
        "mentions": [user(who) for who in server.mentioned(now.mentions)],
        "mention_roles": [mention.strip("<@&>") for mention in now.mentions if "&" in mention],
        "mention_everyone": "@everyone" in now.mentions,
        "pinned": False,
        "tts": False,
        **_embeds_and_attachments(now),
    }
    if it.webhook:
        data["webhook_id"] = str(it.webhook.id)
        if it.webhook.creator.bot:
            data["application_id"] = str(it.webhook.creator.id)
    else:
        data["member"] = member(server, it.author)
    if cause := it.interaction:
        data["webhook_id"] = data["application_id"] = str(BOT_ID)
        data["interaction_metadata"] = {"id": str(cause.id), "type": cause.type, "user": user(cause.user)}
    if target := it.reply_to:
        data["message_reference"] = {"message_id": str(target.id), "channel_id": str(target.channel.id)}
        if with_reference:
            data["referenced_message"] = None if target.deleted else message(target, with_reference=False)
    return data


def _embeds_and_attachments(version):
    """A file that an embed shows gives the embed its address, and is left out of the attachments."""
    files = [attachment(each) for each in version.attachments]
    urls = {f"attachment://{file['filename']}": file["url"] for file in files}
    embeds = [dict(embed) for embed in version.embeds]
    shown = set()
    for embed in embeds:
        for place, key in (("image", "url"), ("thumbnail", "url"), ("author", "icon_url"), ("footer", "icon_url")):
            if url := urls.get(embed.get(place, {}).get(key)):
                embed[place] = embed[place] | {key: url}
                shown.add(url)
    return {"embeds": embeds, "attachments": [file for file in files if file["url"] not in shown]}
