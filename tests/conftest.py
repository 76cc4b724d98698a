import pytest
from hypothesis import settings

from tests.support import factories

pytest_plugins = ["tests.support.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest test goes first, or one worker would still be at it when the other has done."""
    items.sort(key=lambda item: item.path.parent.name != "study")


@pytest.fixture
def study(db):
    return factories.study()


@pytest.fixture
def participant(study):
    return factories.participant(study)


@pytest.fixture
def outsider(db):
    """Holds every role, but in another study."""
    return factories.member(factories.study(), *factories.Role)
