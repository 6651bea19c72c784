"""What Discord lets the bot and a member do with threads, checked before any call that it would refuse."""

import discord
from discord import Interaction

from bot.errors import ForbiddenError, ThreadbardError
from bot.text import join_names

ParentChannel = discord.TextChannel | discord.ForumChannel


def bot_permissions(channel: discord.Thread | ParentChannel) -> discord.Permissions:
    return channel.permissions_for(channel.guild.me)


def bot_can_manage(thread: discord.Thread) -> bool:
    """Whether the bot may change the thread's settings and members."""
    is_creator = thread.owner_id == thread.guild.me.id
    return bot_permissions(thread).manage_threads or (is_creator and not thread.locked)


def is_in_private_thread(interaction: Interaction) -> bool:
    return isinstance(interaction.channel, discord.Thread) and interaction.channel.is_private()


def require_unlocked(interaction: Interaction, thread: object) -> None:
    """Refuse if the thread is locked, unless the member could unlock it."""
    if isinstance(thread, discord.Thread) and thread.locked and not interaction.permissions.manage_threads:
        raise ForbiddenError("That session's thread is locked, so only someone with Manage Threads can do that.")


def require_parent_channel(interaction: Interaction, *, private: bool) -> ParentChannel:
    """Return the channel in which to open a thread, if both the member and the bot may open that kind there."""
    channel = interaction.channel
    parent = channel.parent if isinstance(channel, discord.Thread) else channel
    if not isinstance(parent, ParentChannel):
        raise ThreadbardError("Sessions live in threads, and this channel has none. Use a text or forum channel.")
    if private and parent.type is not discord.ChannelType.text:
        raise ThreadbardError("This kind of channel has no private threads. Use a text channel for a private session.")
    if isinstance(parent, discord.ForumChannel):
        _require_can_open_post(interaction, parent)
    else:
        needed = discord.Permissions(create_private_threads=private, create_public_threads=not private)
        _require_both_have(needed, member=interaction.permissions, bot=interaction.app_permissions)
    return parent


def tags_to_copy(interaction: Interaction) -> list[discord.ForumTag]:
    """The tags of the forum post that the member is in, as far as the bot may apply them."""
    if not isinstance(interaction.channel, discord.Thread):
        return []
    may_apply_any = interaction.app_permissions.manage_threads
    return [tag for tag in interaction.channel.applied_tags if may_apply_any or not tag.moderated]


def _require_can_open_post(interaction: Interaction, forum: discord.ForumChannel) -> None:
    # The interaction's own permissions are those of a post, which does not inherit Send Messages.
    assert isinstance(interaction.user, discord.Member), "a forum is on a server"
    needed = discord.Permissions(send_messages=True)
    _require_both_have(needed, member=forum.permissions_for(interaction.user), bot=bot_permissions(forum))
    if forum.flags.require_tag and not tags_to_copy(interaction):
        raise ThreadbardError("This forum wants a tag on each post, and I copy this one's. Tag it, and try again.")


def _require_both_have(needed: discord.Permissions, *, member: discord.Permissions, bot: discord.Permissions) -> None:
    needed = needed | discord.Permissions(send_messages_in_threads=True)
    member_lacks = needed & ~member
    if member_lacks.value:
        raise ForbiddenError(
            f"That needs a new thread, and you lack the permission to open one here: {_names(member_lacks)}."
        )
    bot_lacks = (needed | discord.Permissions(view_channel=True)) & ~bot
    if bot_lacks.value:
        raise ForbiddenError(f"I cannot open a thread here. Ask an admin to give me {_names(bot_lacks)}.")


def _names(permissions: discord.Permissions) -> str:
    """The permissions as Discord's settings name them."""
    names = [name.replace("read_messages", "view_channel") for name, is_set in permissions if is_set]
    return join_names([name.replace("_", " ").title().replace(" In ", " in ") for name in names])
