"""What the Discord client makes of a member's input to a command, a select or a form."""

from discord import AppCommandOptionType as Option
from discord import ComponentType

from . import checks, payloads
from .errors import valid
from .objects import Channel, File, Message, User

PYTHON_TYPES = {
    Option.string: str,
    Option.integer: int,
    Option.number: int | float,
    Option.boolean: bool,
    Option.user: User,
    Option.mentionable: User,
    Option.channel: Channel,
    Option.attachment: File,
}
NESTING = Option.subcommand.value, Option.subcommand_group.value


def find(items, wanted, *keys):
    """The item with that value under one of the keys."""
    found = next((item for item in items if any(item.get(key) == wanted for key in keys)), None)
    return valid(found, f"there is no {wanted!r}, only {[item.get(keys[0]) for item in items]}")


class Input:
    """The `data` of one interaction. Objects go by id, and are described beside it."""

    def __init__(self, user, channel):
        self.user = user
        self.channel = channel
        self.resolved = {}

    def command(self, command, path, given, focused=None):
        return self._about(command, options=self._options(command, path, given, focused))

    def menu(self, command, message):
        return self._about(command, target_id=self._refer(message))

    def selection(self, select, choices):
        values = self._values(select, choices)
        return self._data(custom_id=select["custom_id"], component_type=select["type"], values=values)

    def submission(self, opened, given):
        inputs = opened.inputs
        valid(given.keys() <= inputs.keys(), f"the form's fields are {list(inputs)}")
        labelled = [row["label"] for row in opened.form["components"] if "component" in row]
        rows = []
        for label, item in inputs.items():
            answer = {"type": item["type"], "custom_id": item["custom_id"], **self._field(label, item, given)}
            if label in labelled:
                rows.append({"type": ComponentType.label.value, "component": answer})
            else:
                rows.append({"type": ComponentType.action_row.value, "components": [answer]})
        return self._data(custom_id=opened.form["custom_id"], components=rows)

    def _data(self, **data):
        return data | ({"resolved": self.resolved} if self.resolved else {})

    def _about(self, command, **data):
        return self._data(**{key: command[key] for key in ("id", "name", "type", "guild_id") if key in command}, **data)

    def _options(self, node, path, given, focused):
        offered = node.get("options", [])
        if path:
            inner = find(offered, path[0], "name")
            return [{"name": path[0], "type": inner["type"], "options": self._options(inner, path[1:], given, focused)}]
        for option in offered:
            valid(option["type"] not in NESTING, f"{node['name']} needs a subcommand, such as {option['name']}")
            valid(focused or option["name"] in given or not option.get("required"), f"{option['name']} is required")
        return [self._option(find(offered, name, "name"), value, name == focused) for name, value in given.items()]

    def _option(self, option, value, focused):
        name = option["name"]
        if focused:
            valid(option.get("autocomplete"), f"{name} does not autocomplete")
            return {"name": name, "type": option["type"], "value": value, "focused": True}
        if option.get("choices"):
            value = find(option["choices"], value, "name", "value")["value"]
        kind = Option(option["type"])
        valid(isinstance(value, PYTHON_TYPES[kind]), f"{name} takes a {kind.name}, not {value!r}")
        match value:
            case str():
                value = value.strip()
                checks.size(name, value, option.get("max_length", 6000), option.get("min_length", 1))
            case int() | float():
                least, most = option.get("min_value", -(2**53)), option.get("max_value", 2**53)
                valid(least <= value <= most, f"{name} is outside {least} to {most}")
            case Channel() if kinds := option.get("channel_types"):
                valid(value.type.value in kinds, f"{name} takes no {value.type.name}")
        return {"name": name, "type": option["type"], "value": self._refer(value)}

    def _field(self, label, item, given):
        match ComponentType(item["type"]):
            case ComponentType.text_input:
                text = given.get(label, item.get("value") or "")
                if text or item.get("required", True):
                    checks.size(label, text, item.get("max_length", 4000), item.get("min_length") or 1)
                return {"value": text}
            case ComponentType.checkbox:
                return {"value": given.get(label, item.get("default", False))}
            case kind:
                chosen = given.get(label, [each["value"] for each in item.get("options", ()) if each.get("default")])
                chosen = chosen if isinstance(chosen, list) else [chosen]
                values = self._values(item, chosen) if chosen or item.get("required", True) else []
                return {"value": next(iter(values), None)} if kind is ComponentType.radio_group else {"values": values}

    def _values(self, select, choices):
        checks.size("the selection", choices, select.get("max_values") or 1, select.get("min_values", 1))
        if "options" in select:
            return [find(select["options"], choice, "label", "value")["value"] for choice in choices]
        return [self._refer(choice) for choice in choices]

    def _refer(self, value):
        server = self.channel.server
        match value:
            case File():
                value = server.world.upload(self.channel, value)
                described = {"attachments": payloads.attachment(value)}
            case User():
                described = {"users": payloads.user(value)}
                if value.id in server.permissions:
                    described["members"] = self.membership(value)
            case Channel():
                held = str(value.permissions(self.user).value)
                described = {"channels": payloads.channel(value) | {"permissions": held}}
            case Message():
                described = {"messages": payloads.message(value)}
            case _:
                return value
        for kind, payload in described.items():
            self.resolved.setdefault(kind, {})[str(value.id)] = payload
        return str(value.id)

    def membership(self, user):
        return payloads.member(self.channel.server, user) | {"permissions": str(self.channel.permissions(user).value)}
