"""A bucket on a real S3 server does what the folder does."""

import io
import random
import zipfile

import pytest
from django.core.files.base import ContentFile

from tests.support import servers
from voxtrail_analytics.errors import InputError
from voxtrail_site.bucket import Bucket
from voxtrail_site.settings.storage import file_store

pytestmark = pytest.mark.xdist_group("bucket")


@pytest.fixture(scope="module")
def url():
    with servers.s3() as url:
        yield url


def bucket_at(url):
    return Bucket(**file_store(url)["OPTIONS"])


def test_files_are_stored_listed_and_deleted_under_the_prefix(url):
    bucket = bucket_at(f"{url}/site/one")
    name = bucket.save("recordings/a", ContentFile(b"sound"))
    assert bucket.listdir("recordings") == ([], ["a"])
    assert bucket_at(url).open("site/one/recordings/a").read() == b"sound"
    bucket.delete(name)
    bucket.delete(name)
    with pytest.raises(FileNotFoundError):
        bucket.open(name)


def test_a_seek_fetches_only_what_follows_it(url):
    bucket, data = bucket_at(url), random.Random(1).randbytes(9_000_000)
    bucket.save("long", ContentFile(data))
    ranges = []
    bucket.connection.meta.client.meta.events.register(
        "before-send.s3.GetObject", lambda request, **_: ranges.append(request.headers["Range"])
    )
    with bucket.open("long") as file:
        assert (file.size, ranges) == (len(data), [])
        file.seek(8_000_000)
        assert file.read(10) + file.read() == data[8_000_000:]
    assert ranges == [b"bytes=8000000-"]
    assert b"".join(file.open().chunks()) == data


def test_an_archive_and_an_empty_file_are_read_in_place(url):
    bucket, packed = bucket_at(url), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("07.txt", "ninety three")
    with bucket.open(bucket.save("a.zip", packed)) as file:
        assert zipfile.ZipFile(file).read("07.txt") == b"ninety three"
    assert bucket.open(bucket.save("empty", ContentFile(b""))).read() == b""


def test_a_refusal_is_an_os_error_and_not_a_missing_file(url):
    bucket = bucket_at(url.replace("tests@", "wrong@"))
    for attempt in (lambda: bucket.save("a", ContentFile(b"a")), lambda: bucket.open("a")):
        with pytest.raises(OSError, match="The bucket cannot be used"):
            attempt()


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:1/b",
        "http://k:s@127.0.0.1:1",
        "s3://k:s@b",
        "http://k:se/cret@127.0.0.1/b",
    ],
)
def test_an_address_without_keys_or_bucket_is_refused(url):
    with pytest.raises(InputError, match="must look like"):
        file_store(url)
