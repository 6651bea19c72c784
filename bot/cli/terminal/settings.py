"""How the operator's settings apply to one player at their own terminal."""

from bot.settings import Settings, is_builtin


def for_terminal(settings: Settings) -> Settings:
    """Nobody has to be left their share, so only the limit on tokens stays, and only if they can cost money."""
    is_free = all(map(is_builtin, settings.chat_models))
    daily_tokens = 0 if is_free else settings.daily_tokens
    return settings.model_copy(update={"member_daily_replies": 0, "daily_tokens": daily_tokens, "chroma_url": None})
