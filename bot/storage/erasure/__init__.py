"""What goes when a session, a member, a channel or a server is erased."""
