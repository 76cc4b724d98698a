import pytest

from tests.support import factories
from voxtrail.studies.roles import Role


@pytest.fixture
def clinician(study, client):
    user = factories.member(study, Role.CLINICIAN)
    client.force_login(user)
    return user


@pytest.fixture
def researcher(study, client):
    user = factories.member(study, Role.RESEARCHER)
    client.force_login(user)
    return user
