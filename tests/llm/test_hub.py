import re

import huggingface_hub
import pytest
from huggingface_hub import constants

from bot.errors import ModelError
from bot.llm import builtin_files, hub
from bot.memory.vectors import embedders


@pytest.mark.parametrize("repo", [builtin_files.DEFAULT_REPO, embedders.REPO])
def test_a_default_model_is_pinned_and_fetched_without_telemetry(monkeypatch, repo):
    asked = []

    def refuse(_repo, revision=None, **_):
        asked.append((bool(re.fullmatch("[0-9a-f]{40}", str(revision))), constants.HF_HUB_DISABLE_TELEMETRY))
        raise OSError

    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    with pytest.raises(ModelError, match="could not download"):
        hub.fetch(repo, ["config.json"])
    assert asked == [(True, True)] * 2
