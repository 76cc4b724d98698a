from typing import Any

from django import template

from voxtrail.interviews.models import PersonalLink
from voxtrail.interviews.services import links
from voxtrail.studies.models import Participant

register = template.Library()


@register.inclusion_tag("browser/panel.html")
def personal_links(participant: Participant) -> dict[str, Any]:
    today = participant.today()
    return {
        "participant": participant,
        "used": any(channel in participant.study.channels for channel in PersonalLink.CHANNELS),
        "possible": links.channels_for(participant),
        "links": [link for link in links.links_of(participant) if today <= link.expires_on],
    }
