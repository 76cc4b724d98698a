import pytest


@pytest.fixture(autouse=True)
def files(settings, tmp_path):
    """The names of the stored files in a folder."""
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda folder: sorted(path.name for path in settings.MEDIA_ROOT.glob(f"{folder}/*"))
