import pytest

from tests.story.long_stories import echo


@pytest.fixture
def echoing(model):
    model.respond = echo
