"""Field types that take values as other tools really write them."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticUseDefault

from bot.errors import BadFileError
from bot.library.formats.text import clean_name, storable, unix_lines

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

_MOST_PROBLEMS = 10_000  # listing more would take long


def as_text(value: Any) -> Any:
    """A number or a list of lines is text too. Anything else is left for validation to refuse, so no prose is lost."""
    if isinstance(value, str):
        return unix_lines(storable(value))
    if value is None or value is False or value == {}:
        return ""
    if isinstance(value, (int, float)):
        return str(value)
    if isinstance(value, list) and not any(isinstance(item, (dict, list)) for item in value):
        return "\n".join(map(as_text, value))
    return value


def _as_prose(value: Any) -> Any:
    """People also write a description as a list or a table of traits."""
    if isinstance(value, dict):
        return "\n".join(f"{label}: {_as_prose(item)}" for label, item in value.items())
    return "\n".join(map(_as_prose, value)) if isinstance(value, list) else as_text(value)


def _as_texts(value: Any) -> list[Any]:
    """One text stands for a list of one. Blank texts are dropped."""
    items = map(as_text, value if isinstance(value, list) else [value])
    return [item for item in items if not isinstance(item, str) or item.strip()]


def _or_default(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


Text = Annotated[str, BeforeValidator(as_text)]
Prose = Annotated[str, BeforeValidator(_as_prose)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_texts)]

# A setting that makes no sense falls back on its default rather than failing the file.
Lenient = Annotated[T, WrapValidator(_or_default)]
Flag = Lenient[bool]
Number = Lenient[Annotated[float, Field(ge=-1e15, le=1e15)]]


class Loose(BaseModel):
    """Another tool's record: unknown fields are passed over, and null means absent."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


def validated(model: type[Model], value: Any, what: str) -> Model:
    """The value as that model. Raises BadFileError, which names the first field at fault in `what`."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        if error.error_count() > _MOST_PROBLEMS:
            raise BadFileError(f"I cannot read {what}, in which very many values are wrong. Export it again.") from None
        problem = error.errors()[0]
        field = clean_name(".".join(map(str, problem["loc"])))
        cause = "it should be a set of named fields" if problem["type"] == "model_type" else problem["msg"]
        place = f"`{field}` in {what}" if field else what
        raise BadFileError(f"I cannot read {place} ({cause}). Mend that, or export it again.") from None
