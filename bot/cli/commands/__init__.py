"""The subcommands of `threadbard`, a module each."""
