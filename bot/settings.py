"""The operator's settings, from the environment or `.env`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import BeforeValidator, Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

BUILTIN_MODEL = "builtin"
BUILTIN_NAME = re.compile(rf"{BUILTIN_MODEL}(/\w[\w.-]*/\w[\w.-]*)?")
LOCAL_EMBEDDER = "local"
ANY_GUILD = "any"
TRIAL_MODEL = "The built-in model is small, and only for trying things out. For real play, set THREADBARD_MODEL."
# These make a request what it is, so THREADBARD_MODEL_OPTIONS cannot set them.
FIXED_PARAMETERS = ("model", "messages", "stream")


def is_builtin(model: str) -> bool:
    """Whether the name is `builtin` or `builtin/OWNER/NAME`."""
    return model.partition("/")[0] == BUILTIN_MODEL


def _read_json(value: object) -> object:
    return json.loads(value) if isinstance(value, str) else value


def _split_commas(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _read_guilds(value: object) -> object:
    if isinstance(value, str) and value.strip().lower() == ANY_GUILD:
        return ANY_GUILD
    return _split_commas(value)


CommaSeparated = BeforeValidator(_split_commas)


class Settings(BaseSettings):
    """Each field is the variable THREADBARD_NAME, and its description is its line in the manual."""

    model_config = SettingsConfigDict(
        env_prefix="THREADBARD_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True, populate_by_name=True
    )

    discord_token: SecretStr | None = Field(None, validation_alias="DISCORD_TOKEN", description="The bot's token.")
    model: str = Field(
        BUILTIN_MODEL,
        description="Any litellm model name, or `builtin/OWNER/NAME`. Plain `builtin` is for trying things out.",
    )
    models: Annotated[tuple[str, ...], NoDecode, CommaSeparated] = Field(
        (), description="More models that members may choose, comma-separated."
    )
    summary_model: str | None = Field(
        None, description="Writes summaries, recaps and the journal, instead of the session's model."
    )
    vision_model: str | None = Field(
        None, description="Describes pictures in posts. Unset: the session's model, if it is known to see."
    )
    fallback_model: str | None = Field(None, description="Answers when the first model fails.")
    model_options: Annotated[dict[str, dict[str, Any]], NoDecode, BeforeValidator(_read_json)] = Field(
        {}, repr=False, description="Further request parameters for each model, as JSON by its name."
    )
    api_base: HttpUrl | None = Field(
        None, description="An OpenAI-compatible server, for `openai/…`, `lm_studio/…` and `hosted_vllm/…` names."
    )
    api_key: SecretStr | None = Field(None, description="That server's key. It is sent nowhere else.")
    embedding_model: str = Field(
        LOCAL_EMBEDDER, description="MiniLM on the CPU, or any litellm embedding model. A change rebuilds the index."
    )
    context_tokens: int = Field(
        16_000, ge=512, description="Ceiling for prompt plus reply; the model's own window if that is smaller."
    )
    recall_tokens: int = Field(900, ge=0, description="The part of it for recalled passages.")
    journal: bool = Field(True, description="Keep a journal of each story, at one more call a chapter.")
    model_timeout: float = Field(120, gt=0, description="Seconds without new text before a call is given up.")
    daily_tokens: int = Field(10_000_000, ge=0, description="Tokens a day for the whole bot; 0 lifts the limit.")
    member_daily_replies: int = Field(200, ge=0, description="Replies a day per member and server; 0 lifts the limit.")
    guilds: Annotated[frozenset[int] | Literal["any"], NoDecode, BeforeValidator(_read_guilds)] = Field(
        frozenset(),
        description="Server ids, comma-separated, or `any`. Unset: the servers you are in, and those with stories.",
    )
    state_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("threadbard"),
        description="All that the bot writes. Files in its `library/` are offered on every server.",
    )
    shard_count: int | None = Field(None, ge=1, description="Shards over all processes; automatic when unset.")
    shard_ids: Annotated[tuple[int, ...], NoDecode, CommaSeparated] = Field(
        (), description="This process's shards, comma-separated; all of them when empty."
    )
    chroma_url: HttpUrl | None = Field(None, description="A Chroma server; embedded Chroma when unset.")

    @field_validator("state_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @field_validator("model_options")
    @classmethod
    def _options_leave_the_request_alone(cls, options: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        for given in options.values():
            for name in FIXED_PARAMETERS:
                if name in given:
                    raise ValueError(f"It cannot set `{name}`")
            if not isinstance(given.get("extra_body", {}), dict):
                raise ValueError("Its `extra_body` must be an object")
        return options

    @model_validator(mode="after")
    def _builtin_names_are_whole(self) -> Self:
        for model in filter(is_builtin, self.chat_models):
            if not BUILTIN_NAME.fullmatch(model):
                raise ValueError(
                    f"`{model}` should read {BUILTIN_MODEL}/OWNER/NAME, as the model is named on Hugging Face"
                )
        return self

    @model_validator(mode="after")
    def _shards_exist(self) -> Self:
        if any(shard not in range(self.shard_count or 0) for shard in self.shard_ids):
            raise ValueError("THREADBARD_SHARD_IDS needs THREADBARD_SHARD_COUNT, and each id must be below it")
        return self

    @property
    def listed_models(self) -> tuple[str, ...]:
        """The models that members may choose, the default first."""
        return tuple(dict.fromkeys((self.model, *self.models)))

    @property
    def writing_models(self) -> tuple[str, ...]:
        """Every model that may be asked for a reply or a summary."""
        named = (*self.listed_models, self.summary_model, self.fallback_model)
        return tuple(dict.fromkeys(filter(None, named)))

    @property
    def chat_models(self) -> tuple[str, ...]:
        """Every model but the embedder."""
        return tuple(dict.fromkeys(filter(None, (*self.writing_models, self.vision_model))))
