"""What each role may do within a study."""

from enum import StrEnum, auto

from django.db import models


class Permission(StrEnum):
    VIEW_STUDY = auto()
    MANAGE_STUDY = auto()
    VIEW_AUDIT = auto()
    VIEW_PARTICIPANTS = auto()  # codes, visits and labels
    VIEW_IDENTITY = auto()  # names, birth dates and contact details
    MANAGE_PARTICIPANTS = auto()
    ENTER_LABELS = auto()
    ADD_SESSIONS = auto()
    VIEW_RESULTS = auto()  # scores, estimates, transcripts and recordings
    REVIEW = auto()
    MANAGE_MODELS = auto()
    EXPORT = auto()
    EXPORT_IDENTIFIABLE = auto()
    ERASE = auto()


class Role(models.TextChoices):
    MANAGER = "manager", "Study manager"
    COORDINATOR = "coordinator"
    CLINICIAN = "clinician"
    ASSESSOR = "assessor", "Blinded assessor"
    RESEARCHER = "researcher"
    CUSTODIAN = "custodian", "Data custodian"


_P = Permission
_SEE_PEOPLE = {_P.VIEW_STUDY, _P.VIEW_PARTICIPANTS, _P.VIEW_IDENTITY}

PERMISSIONS: dict[str, set[Permission]] = {
    Role.MANAGER: {_P.VIEW_STUDY, _P.MANAGE_STUDY, _P.VIEW_AUDIT},
    Role.COORDINATOR: _SEE_PEOPLE
    | {_P.MANAGE_PARTICIPANTS, _P.ENTER_LABELS, _P.ADD_SESSIONS, _P.VIEW_RESULTS, _P.ERASE},
    Role.CLINICIAN: _SEE_PEOPLE | {_P.ENTER_LABELS, _P.VIEW_RESULTS, _P.REVIEW},
    Role.ASSESSOR: _SEE_PEOPLE | {_P.ENTER_LABELS},
    Role.RESEARCHER: {_P.VIEW_STUDY, _P.MANAGE_MODELS, _P.EXPORT},
    Role.CUSTODIAN: {_P.VIEW_STUDY, _P.EXPORT, _P.EXPORT_IDENTIFIABLE},
}


SUMMARIES: dict[str, str] = {
    Role.MANAGER: "sets the study up, invites staff and reads the audit trail",
    Role.COORDINATOR: "enrols people, chases visits, enters labels, sees results and erases",
    Role.CLINICIAN: "sees results, corrects scores, signs off alerts and enters labels",
    Role.ASSESSOR: "enters labels, and sees no results",
    Role.RESEARCHER: "trains models and exports de-identified data, and never sees who anyone is",
    Role.CUSTODIAN: "also exports audio, transcripts and the key to participants' codes",
}


def roles_with(permission: Permission) -> list[str]:
    return [role for role, permissions in PERMISSIONS.items() if permission in permissions]
