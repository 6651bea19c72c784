"""The engine's remedies, as the terminal's commands. Its one player has every right, so none is about rights."""

from bot.remedies import Remedy, Wording

REMEDIES: Wording = {
    Remedy.START_SESSION: "Start one with /session new, or use /session continue.",
    Remedy.CHOOSE_SETUP: "Name them as in /session new character:X world:X.",
    Remedy.FOLLOW_SESSION: "/session continue leads to it.",
    Remedy.LIST_SESSIONS: "/session list shows this directory's.",
    Remedy.IMPORT_SESSION: "Use /session import.",
    Remedy.EXPORT_SESSION: "/session export makes one.",
    Remedy.UNDO_REPLY: "/undo withdraws the last reply.",
    Remedy.CHOOSE_MODEL: "You can choose another model with /model.",
    Remedy.COMPACT: "/compact makes the prompt shorter.",
    Remedy.SHORTEN_CHARACTER: "Save the character with /character export, shorten the file, and /character select it.",
    Remedy.SHORTEN_WORLD: "Save the world with /world export, shorten the file, and /world select it.",
    Remedy.SHORTEN_NOTE: "/note changes the note.",
    Remedy.REMOVE_RULES: "/rules remove switches a rule off.",
    Remedy.LIST_PINS: "/memory list shows them.",
    Remedy.UNPIN: "You can also make room with /memory unpin.",
    Remedy.SET_PERSONA: "To play someone, use /persona set.",
    Remedy.LIST_PERSONAS: "/persona list shows yours.",
    Remedy.DELETE_PERSONA: "Make room with /persona delete.",
    Remedy.LIST_CHARACTERS: "/character list shows them all.",
    Remedy.LIST_WORLDS: "/world list shows them all.",
    Remedy.LIST_RULES: "/rules list shows them all, and which are on.",
    Remedy.LIST_GREETINGS: "/character show lists them.",
    Remedy.LIST_LORE: "/lore list shows their numbers.",
    Remedy.IMPORT_CHARACTER: "Use /character import.",
    Remedy.IMPORT_WORLD: "Use /world import.",
    Remedy.IMPORT_RULE: "Use /rules import.",
}
