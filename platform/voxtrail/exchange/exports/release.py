"""What may leave: the one place where consent and de-identification are applied to a record."""

from collections.abc import Collection, Mapping
from typing import Any

from voxtrail.exchange.models import Export

Extra = Export.Extra

# The consent that each extra takes, besides sharing. A voice's embedding is a voice print.
NEEDS: dict[str, tuple[str, ...]] = {
    Extra.KEY: (),
    Extra.DATES: (),
    Extra.TRANSCRIPTS: ("transcripts",),
    Extra.AUDIO: ("audio",),
    Extra.EMBEDDINGS: ("transcripts", "audio"),
}
# What a format cannot do without.
IMPLIED: dict[str, str] = {Export.Format.REDCAP: Extra.KEY, Export.Format.CHAT: Extra.TRANSCRIPTS}

# The private values that each extra uncovers.
_UNCOVERS: dict[str, set[str]] = {
    Extra.KEY: {"code"},
    Extra.DATES: {"baseline", "date", "started_at"},
    Extra.TRANSCRIPTS: {"transcripts"},
    Extra.AUDIO: {"pk"},
    Extra.EMBEDDINGS: {"pk"},
}


def release(
    record: dict[str, Any], export: Export, consent_now: Mapping[str, bool]
) -> dict[str, Any] | None:
    """The record without the private values that may not go, or None if none of it may.

    A frozen record's public part follows the consent of its day, so that it never changes. Its
    private values take consent both then and now.
    """
    then = record["consent"]
    if not (then["sharing"] or export.internal):
        return None
    extras = [
        extra
        for extra in export.extras
        if all(then[choice] and consent_now.get(choice) for choice in ("sharing", *NEEDS[extra]))
    ]
    if export.format in IMPLIED and IMPLIED[export.format] not in extras:
        return None
    allowed = set().union(*(_UNCOVERS[extra] for extra in extras))
    return _without_private(record, allowed) | {"extras": extras}


def _without_private(node: dict[str, Any], allowed: Collection[str]) -> dict[str, Any]:
    kept = node | {"private": {k: v for k, v in node["private"].items() if k in allowed}}
    for name in node.keys() & {"labels", "sessions", "recordings"}:
        kept[name] = [_without_private(child, allowed) for child in node[name]]
    return kept
