"""The engine's remedies, as Discord's commands and permissions."""

from bot.remedies import Remedy, Wording

REMEDIES: Wording = {
    Remedy.NEEDS_MODERATOR: "A moderator is someone with Manage Threads.",
    Remedy.NEEDS_ADMIN: "An admin is someone with Manage Server.",
    Remedy.JOIN_SESSION: "Join it by posting in its thread, or ask its owner.",
    Remedy.HAND_OVER: "Hand the session over with `/session players owner`.",
    Remedy.ERASE_OWN_POSTS: "Ask someone with Manage Threads, or remove your own with `/privacy erase`.",
    Remedy.START_SESSION: "Start one with `/session new`, or use `/session continue`.",
    Remedy.CHOOSE_SETUP: (
        "Give `/session new` its `character` or `world` option, or select them for this channel with "
        "`/character select` and `/world select`."
    ),
    Remedy.FOLLOW_SESSION: "`/session continue` leads to it.",
    Remedy.LIST_SESSIONS: "`/session list` shows them.",
    Remedy.LIST_SERVER_SESSIONS: "`/admin sessions` shows them.",
    Remedy.IMPORT_SESSION: "Use `/session import`.",
    Remedy.EXPORT_SESSION: "`/session export` makes one.",
    Remedy.UNDO_REPLY: "To be rid of it, press Undo or delete its message.",
    Remedy.CHANGE_CAST: "Change it with `/cast add` and `/cast remove`.",
    Remedy.COMPLETE_CAST: "`/character import` takes a card, and `/cast add` brings that character in.",
    Remedy.ENTER_SCENE: "`/cast enter` brings a character back.",
    Remedy.CHOOSE_MODEL: "You can choose another model with `/model`.",
    Remedy.COMPACT: "`/compact` makes the prompt shorter.",
    Remedy.SHORTEN_CHARACTER: "`/character edit` changes the character.",
    Remedy.SHORTEN_WORLD: "`/world edit` changes the world.",
    Remedy.SHORTEN_NOTE: "`/session settings` changes the note.",
    Remedy.REMOVE_RULES: "`/rules remove` switches a rule off.",
    Remedy.LIST_PINS: "`/memory list` shows them.",
    Remedy.UNPIN: "You can also make room with `/memory unpin`.",
    Remedy.SHOW_JOURNAL: "`/journal show` lists what it has.",
    Remedy.SET_PERSONA: "To play someone, use `/persona set`, or just post through your proxy.",
    Remedy.LIST_PERSONAS: "`/persona list` shows yours.",
    Remedy.DELETE_PERSONA: "Make room with `/persona delete`.",
    Remedy.LIST_CHARACTERS: "`/character list` shows them all.",
    Remedy.LIST_WORLDS: "`/world list` shows them all.",
    Remedy.LIST_RULES: "`/rules list` shows them all, and which are on.",
    Remedy.LIST_GREETINGS: "`/character show` lists them.",
    Remedy.LIST_LORE: "`/lore list` shows their numbers.",
    Remedy.IMPORT_CHARACTER: "Use `/character import`.",
    Remedy.IMPORT_WORLD: "Use `/world import`.",
    Remedy.IMPORT_RULE: "Use `/rules import`.",
}
