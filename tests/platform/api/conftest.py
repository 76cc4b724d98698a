import pytest

from tests.support.api import Api


@pytest.fixture
def api(study):
    """With every permission in the study."""
    return Api(study)
