"""How large a model is, in billions of parameters."""

import re
from collections.abc import Mapping
from typing import Any

# As in "8b", "1.7B", "1_5b", "8x7b" and Gemma's "e4b". The "a3b" of "30b-a3b" counts only the active parameters.
BILLIONS = re.compile(r"(?<![a-z\d.])(?:(\d+)x|e)?(\d+(?:\.\d+|(?<!\d\d)_\d)?)b(?![a-z\d])")
# As in "360M". A single digit is a window, as in "Instruct-1M".
MILLIONS = re.compile(r"(?<![a-z\d.])(\d{2,3})m(?![a-z\d])")


def billions_in_name(name: str) -> float | None:
    """The size that a model's name states, if it states one."""
    name = name.lower().rpartition("/")[2]
    billions = BILLIONS.search(name)
    if billions:
        experts = int(billions[1] or 1)
        return experts * float(billions[2].replace("_", "."))
    millions = MILLIONS.search(name)
    if millions:
        return int(millions[1]) / 1000
    return None


def billions_in_config(config: Mapping[str, Any]) -> float | None:
    """An estimate from a Hugging Face `config.json`. Of a mixture of experts, it counts one."""
    try:
        width = config["hidden_size"]
        attention = 3 * width * width  # four matrices, of which two are usually narrower
        feed_forward = 3 * width * config["intermediate_size"]
        parameters = config["num_hidden_layers"] * (attention + feed_forward) + config["vocab_size"] * width
    except (KeyError, TypeError):
        return None
    return float(parameters / 1e9)
