"""Discord's limits on what a bot sends."""

import re

from discord import ComponentType, MessageFlags

from .errors import Error, need, valid
from .objects import LOADING, embed_parts, flatten

FILE_BYTES = 10 * 2**20
EMBED_LENGTHS = {
    "author": 256,
    "title": 256,
    "description": 4096,
    "field name": 256,
    "field value": 1024,
    "footer": 2048,
}


def size(what, value, most, least=0):
    found = len(value or "")
    valid(least <= found <= most, f"the length of {what} is {found}, outside {least} to {most}")


def message(version):
    parts = version.content, version.embeds, version.components, version.attachments
    need(any(parts) or version.flags & LOADING, Error.EMPTY_MESSAGE)
    size("content", version.content, 2000)
    size("attachments", version.attachments, 10)
    need(all(len(each.file.data) <= FILE_BYTES for each in version.attachments), Error.TOO_LARGE)
    _embeds(version.embeds)
    _components(version.components)
    if version.flags & MessageFlags.components_v2.flag:
        valid(not version.content and not version.embeds, "a layout takes no content or embeds")
        size("a layout", list(flatten(version.components)), 40)
        size("a layout's text", "".join(item.get("content", "") for item in flatten(version.components)), 4000)
    else:
        size("rows", version.components, 5)


def form(data):
    size("a form's title", data.get("title"), 45, 1)
    size("a form's custom_id", data.get("custom_id"), 100, 1)
    size("a form's fields", data.get("components"), 5, 1)
    _components(data["components"])


def choices(offered):
    size("choices", offered, 25)
    for choice in offered:
        size("a choice's name", choice["name"].strip(), 100, 1)
        size("a choice's value", str(choice["value"]), 100)


def webhook_name(name):
    size("a webhook's name", name.strip(), 80, 1)
    valid(not any(word in name.lower() for word in ("discord", "clyde")), f"a webhook cannot be called {name!r}")


def thread_name(name):
    size("a thread's name", name.strip(), 100, 1)


def commands(tree):
    slash = [command for command in tree if command["type"] == 1]
    menus = [command for command in tree if command["type"] != 1]
    size("slash commands", slash, 100)
    size("context menus", menus, 15)
    for command in slash:
        size(f"the text of /{command['name']}", _command_text(command), 8000)
    for menu in menus:
        size("a context menu's name", menu["name"], 32, 1)


def _command_text(node):
    """Check a command or an option, and return the text that counts towards the command's total."""
    name, options, offered = node["name"], node.get("options", []), node.get("choices", [])
    valid(re.fullmatch(r"[\w-]{1,32}", name) and name == name.lower(), f"{name!r} is not a valid name")
    size(f"the description of {name}", node.get("description"), 100, 1)
    size(f"the options of {name}", options, 25)
    required = [option.get("required", False) for option in options]
    valid(required == sorted(required, reverse=True), f"{name} has a required option after an optional one")
    valid(not (offered and node.get("autocomplete")), f"{name} has both choices and autocomplete")
    valid(node.get("max_length", 0) <= 6000, f"{name} allows over 6000 characters")
    choices(offered)
    own = name + node["description"] + "".join(f"{choice['name']}{choice['value']}" for choice in offered)
    return own + "".join(map(_command_text, options))


def _embeds(embeds):
    size("embeds", embeds, 10)
    for embed in embeds:
        size("an embed's fields", embed.get("fields"), 25)
        for place, text in embed_parts(embed):
            size(f"an embed's {place}", text.strip(), EMBED_LENGTHS[place])
    size("all embeds", "".join(text.strip() for embed in embeds for _, text in embed_parts(embed)), 6000)


def _components(components):
    ids = [item["custom_id"] for item in flatten(components) if "custom_id" in item]
    valid(len(set(ids)) == len(ids), f"custom ids repeat: {ids}")
    for custom_id in ids:
        size("a custom_id", custom_id, 100, 1)
    for item in flatten(components):
        match ComponentType(item["type"]):
            case ComponentType.action_row:
                size("a row", item["components"], 5, 1)
            case ComponentType.button:
                size("a button's label", item.get("label"), 80, 0 if item.get("emoji") else 1)
            case ComponentType.label:
                size("a field's label", item["label"], 45, 1)
                size("a field's description", item.get("description"), 100)
            case ComponentType.text_input:
                size("a field's label", item.get("label"), 45)
                size("a field's placeholder", item.get("placeholder"), 100)
                valid(item.get("max_length", 0) <= 4000, "a field allows over 4000 characters")
                size("a field's value", item.get("value"), item.get("max_length", 4000))
            case ComponentType.select:
                _select(item)


def _select(select):
    size("a select's placeholder", select.get("placeholder"), 150)
    size("a select's options", select.get("options"), 25, 1)
    values = [option["value"] for option in select["options"]]
    valid(len(set(values)) == len(values), f"a select's values repeat: {values}")
    for option in select["options"]:
        size("an option's label", option["label"], 100, 1)
        size("an option's value", option["value"], 100, 1)
        size("an option's description", option.get("description"), 100)
