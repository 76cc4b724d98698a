"""Where recordings, imports, exports and voiced prompts are kept."""

from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from voxtrail_analytics.errors import InputError


def file_store(url: str) -> dict[str, Any]:
    """An entry for `STORAGES`: the bucket at this address, or with none, a folder in the home."""
    if not url:
        return {"BACKEND": "voxtrail_site.folder.Folder"}
    parts = urlsplit(url)
    bucket, _, prefix = parts.path.strip("/").partition("/")
    # Keys are required, so that the client never goes looking for some other account's.
    if not (parts.scheme in ("https", "http") and parts.username and parts.password and bucket):
        raise InputError(
            "VOXTRAIL_STORAGE_URL must look like https://KEY:SECRET@host/bucket?region=us-east-1. "
            "Write a / in the secret as %2F."
        )
    return {
        "BACKEND": "voxtrail_site.bucket.Bucket",
        "OPTIONS": {
            "endpoint_url": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
            "access_key": unquote(parts.username),
            "secret_key": unquote(parts.password),
            "security_token": None,
            "session_profile": None,
            "bucket_name": bucket,
            "location": prefix,
            "region_name": parse_qs(parts.query).get("region", ["us-east-1"])[0],
        },
    }
