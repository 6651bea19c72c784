"""The slash commands, menus and buttons: a module for each family."""
