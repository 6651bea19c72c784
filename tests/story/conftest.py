import pytest

from tests.story.chronicle import echo


@pytest.fixture
def echoing(model):
    model.respond = echo
