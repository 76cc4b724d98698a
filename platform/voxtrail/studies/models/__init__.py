from voxtrail.studies.models.access import Invitation, Token
from voxtrail.studies.models.audit import AuditEvent
from voxtrail.studies.models.base import InStudy
from voxtrail.studies.models.battery import BatteryVersion
from voxtrail.studies.models.label import Label
from voxtrail.studies.models.note import Note
from voxtrail.studies.models.participant import Consent, Identity, Participant
from voxtrail.studies.models.study import Channel, Cohort, Membership, Study
from voxtrail.studies.models.variable import Variable
from voxtrail.studies.models.visit import Visit

__all__ = [
    "AuditEvent",
    "BatteryVersion",
    "Channel",
    "Cohort",
    "Consent",
    "Identity",
    "InStudy",
    "Invitation",
    "Label",
    "Membership",
    "Note",
    "Participant",
    "Study",
    "Token",
    "Variable",
    "Visit",
]
