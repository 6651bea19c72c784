"""The slash commands, menus and buttons: a module for each family.

To add a family:

1. Write a module here with a subclass of `CommandFamily`. `privacy.py` is a short one to copy. Its constructor takes
   what it needs besides the engine, and a command's docstring is its description in Discord.
2. Add a line to `cogs/wiring.py`, and a row for each command to `tests/cogs/permissions.py`.
3. Run `uv run python docs/generate.py`.

A command calls the engine with `actor_of(interaction)`, and ends with `answer`. Deferring, refusing servers that are
not served, and showing errors are done for it. What two families share goes into `cogs/command_support/`.
"""
