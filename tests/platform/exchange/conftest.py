import pytest


@pytest.fixture(autouse=True)
def files(settings, tmp_path_factory):
    """An empty storage folder for each test."""
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")
    return settings.MEDIA_ROOT
