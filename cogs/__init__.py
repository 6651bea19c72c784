"""The Discord front end: cogs translate between Discord and the engine."""
