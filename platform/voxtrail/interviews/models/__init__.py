from voxtrail.interviews.models.alert import Alert, Comment
from voxtrail.interviews.models.device import DeviceLink, LinkCode, WrongCode
from voxtrail.interviews.models.link import PersonalLink
from voxtrail.interviews.models.recording import MissingSound, Piece, Recording
from voxtrail.interviews.models.session import Answer, Session, Turn

__all__ = [
    "Alert",
    "Answer",
    "Comment",
    "DeviceLink",
    "LinkCode",
    "MissingSound",
    "PersonalLink",
    "Piece",
    "Recording",
    "Session",
    "Turn",
    "WrongCode",
]
