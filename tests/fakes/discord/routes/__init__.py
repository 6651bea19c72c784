"""The part of Discord's REST API that the bot uses."""

from . import application, interactions, messages, threads, webhooks
from .table import ROUTES

__all__ = ["ROUTES", "application", "interactions", "messages", "threads", "webhooks"]
