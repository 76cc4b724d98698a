"""Who may import what."""

from voxtrail.exchange.models import Import
from voxtrail.studies import gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.roles import Permission

RIGHTS: dict[str, Permission] = {
    Import.Kind.PARTICIPANTS: Permission.MANAGE_PARTICIPANTS,
    Import.Kind.LABELS: Permission.ENTER_LABELS,
    Import.Kind.SESSIONS: Permission.ADD_SESSIONS,
    Import.Kind.CHAT: Permission.ADD_SESSIONS,
}


def kinds_open_to(actor: Actor, study_id: int) -> list[Import.Kind]:
    held = gate.permissions(actor, study_id)
    return [kind for kind in Import.Kind if RIGHTS[kind] in held]
