"""Reads the operator's `prompts.yaml`, and checks it against the wording that ships with the bot."""

import difflib
import re
import string
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.errors import BadFileError, SettingsError
from bot.library.formats.json_yaml import parse_yaml
from bot.library.formats.text import decode

REQUIRED_PLACEHOLDER = "{text}"  # without it, a part of the story would be left out unnoticed

_CARD_MACRO = re.compile(r"\{\{(?:char|user)\}\}", re.IGNORECASE)


def with_overrides(shipped: Mapping[str, Any], file: Path) -> dict[str, Any]:
    """The shipped wording, with the keys that the file has replaced. Raises SettingsError, which names a bad key."""
    try:
        return _merged(shipped, parse_yaml(decode(file.read_bytes())) or {}, group="")
    except OSError as error:
        raise SettingsError(f"{file} cannot be read: {error.strerror}.") from None
    except BadFileError as error:
        raise SettingsError(f"{file} cannot be used. {error}") from None


def _merged(shipped: Mapping[str, Any], overrides: object, group: str) -> dict[str, Any]:
    """Merge one level of keys. `group` is the key that they stand under, or "" at the top."""
    if not isinstance(overrides, dict):
        holder = f"`{group}`" if group else "It"
        raise BadFileError(f"{holder} should hold keys with their texts, such as `{next(iter(shipped))}: …`.")
    prefix = f"{group}." if group else ""
    merged = dict(shipped)
    for name, value in overrides.items():
        key = prefix + name
        if name not in shipped:
            [likeliest] = difflib.get_close_matches(name, list(shipped), n=1, cutoff=0)
            raise BadFileError(f"There is no key `{key}`. Did you mean `{prefix}{likeliest}`?")
        if isinstance(shipped[name], dict):
            merged[name] = _merged(shipped[name], value, group=key)
        else:
            merged[name] = _checked_text(key, value, shipped[name])
    return merged


def _checked_text(key: str, text: object, shipped: str) -> str:
    """The text, if it can stand in for the shipped one."""
    if not isinstance(text, str) or not text.strip():
        raise BadFileError(f"`{key}` should be some text. Put quotes around one that starts with `[`, `{{` or `#`.")
    allowed = _placeholders(shipped)
    try:
        used = _placeholders(text)
    except ValueError:
        raise BadFileError(f"`{key}` has a lone brace. Double a brace that is meant as text.") from None

    unknown = sorted(used - allowed) + _CARD_MACRO.findall(text)
    if unknown:
        choices = ", ".join(sorted(allowed)) or "no placeholders"
        raise BadFileError(f"`{key}` has {unknown[0]}, which cannot be filled in. It takes {choices}.")
    if REQUIRED_PLACEHOLDER in allowed - used:
        raise BadFileError(f"`{key}` needs {REQUIRED_PLACEHOLDER}, which stands for its content.")
    if not allowed:
        return text.format()  # it is sent without being filled in, so its doubled braces are halved here
    return text


def _placeholders(text: str) -> set[str]:
    """Each placeholder as it is written, with any conversion or format. Raises ValueError for a lone brace."""
    placeholders = set()
    for _, name, format_spec, conversion in string.Formatter().parse(text):
        if name is not None:
            suffix = f"!{conversion}" if conversion else ""
            suffix += f":{format_spec}" if format_spec else ""
            placeholders.add(f"{{{name}{suffix}}}")
    return placeholders
