"""The demo's simulated study, with some of everything, as large as it is asked to be."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

import numpy as np
from django.conf import settings
from safetensors.numpy import save

from benchmarks.growth import grow
from tests.support import dashboard, factories
from tests.support.api import SEEING, token_for
from tests.support.exchange import stored_export, tone, upload
from voxtrail.exchange.exports.services import create_freeze
from voxtrail.exchange.imports.services import start_import
from voxtrail.interviews.models import Alert
from voxtrail.interviews.services import linking, links
from voxtrail.jobs.models import Job
from voxtrail.results.models import Analysis, Reference
from voxtrail.results.services.corrections import correct_answer
from voxtrail.studies import audit
from voxtrail.studies.models import AuditEvent, Participant, Study
from voxtrail.studies.services import members, notes, studies
from voxtrail_analytics.longitudinal.reliable import borrowed_reference
from voxtrail_dashboards import groups
from voxtrail_site.demo.study import demo_study


@dataclass
class Site:
    study: Study
    user: Any  # an administrator with every role that may see results
    token: str
    originals: list[int]
    ids: dict[str, int]  # a row for each word that comes before an id in a path
    person: Participant  # has had seven visits
    newcomer: Participant  # has one due
    links: dict[str, str]  # the newcomer's, by channel
    invitation: str
    people: int = 0
    large: bool = False

    @property
    def folder(self) -> Path:
        """For the inputs and outputs of this size."""
        folder = settings.HOME.parent / ("large" if self.large else "small")
        folder.mkdir(exist_ok=True)
        return folder

    def grow(self, people: int, *, large: bool) -> None:
        # No row reads another person's turns, and they would take a gigabyte.
        grow(self.originals, people, without=["Turn"])
        self.people, self.large = people, large
        self.settle()
        groups.refresh(self.study)  # as a worker does

    def settle(self) -> None:
        """No worker runs, so drop what is owed."""
        Job.objects.all().delete()

    @classmethod
    def furnished(cls) -> Self:
        settings.ALLOWED_HOSTS = ["testserver"]
        settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
        study = demo_study()
        user = factories.member(study, *SEEING)
        user.is_administrator = True
        user.save()
        audit.record(user, "account.made", None)  # an empty list would take one query fewer
        by: dict[str, Any] = {"by": user}
        everyone = list(study.participants.order_by("pk"))
        rows = [_furnish(person, user) for person in everyone]
        alert = Alert.objects.filter(kind="decline", status="open").earliest("pk")
        person, newcomer = alert.participant, factories.participant(study)
        newcomer.identity.email = "newcomer@example.org"
        newcomer.identity.save()
        invitation = members.invite(**by, study=study, email="a@example.org", roles=["assessor"])
        token, figures = token_for(user, study), borrowed_reference().model_dump(mode="json")
        visit, roster = newcomer.visits.first(), upload("roster.csv", "code\nN1\n")
        secrets = {
            channel: links.issue_link(**by, visit=visit, channel=channel).split("/")[-2]
            for channel in ("browser", "alexa-recorded")
        }
        named = rows[everyone.index(person)] | {
            **dict.fromkeys(["participants", "identities", "summaries"], person),
            **dict.fromkeys(["members", "staff", "accounts"], factories.member(study, *SEEING)),
            "cohorts": studies.add_cohort(**by, study=study, name="Empty"),
            "variables": studies.add_variable(
                **by, study=study, name="arm", label="Arm", choices=["A"]
            ),
            "invitations": study.invitations.get(),
            "tokens": study.tokens.get(),
            "consents": person.consent,
            "visits": visit,
            "labels": person.labels.first(),
            "alerts": alert,
            "results": dashboard.latest(person).results.get(current=True),
            "models": study.modelversions.get(),
            "references": Reference.objects.create(
                study=study, number=1, group="Stable", people=10, figures=figures
            ),
            "imports": start_import(**by, study=study, kind="participants", uploads=[roster]),
            "freezes": create_freeze(**by, study=study, name="First"),
            "audit": AuditEvent.objects.filter(study_id=study.pk).first(),
        }
        # The prompts' voice has a benchmark of its own.
        with patch.multiple(
            "voxtrail_skills.browser.voicing", say_sentences=_hummed, say_words=_hummed
        ):
            named["exports"] = stored_export(study, **by)
        ids = {name: row.pk for name, row in named.items()}
        originals = [each.pk for each in everyone]
        return cls(study, user, token, originals, ids, person, newcomer, secrets, invitation)


def _furnish(person: Participant, user: Any) -> dict[str, Any]:
    """So that every list fills a page in the small study too."""
    session = dashboard.latest(person)
    item = session.answers.last().item
    recording = dashboard.recorded(session, item)
    Analysis.objects.filter(pk=recording.pk).update(vectors=save({"compare": np.zeros(6373)}))
    code = linking.issue_link_code(by=user, participant=person).code.replace(" ", "")
    echo = linking.Device.named(person.code, "echo", real=False)
    note = {"kind": "contact", "on": person.today(), "text": "Rang."}
    return {
        "sessions": session,
        "answers": recording.answer,
        "recordings": recording,
        "devices": linking.link_device(device=echo, code=code, at=session.started_at),
        "notes": notes.add_note(by=user, participant=person, **note),
        "corrections": correct_answer(by=user, session=session, item=1, reason="Checked"),
    }


def _hummed(texts: list[str], rate: float) -> list[Any]:
    return [tone(len(text) / 15) for text in texts]
