"""Files to import, and exports to look into."""

import csv
import io
from datetime import date
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support import factories
from tests.support.interviews import hold_session
from voxtrail.exchange.exports import services as exports
from voxtrail.exchange.imports.run import apply_import, plan_import
from voxtrail.exchange.reading.files import Disk
from voxtrail.exchange.reading.types import Options
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.labels import enter_label
from voxtrail_analytics.speech.audio import RATE, to_wav
from voxtrail_site.cli import main


def tone(seconds=0.5, pitch=220):
    return (0.3 * np.sin(2 * np.pi * pitch * np.arange(int(seconds * RATE)) / RATE)).astype("f4")


def wav(seconds=0.5, pitch=220):
    return to_wav(tone(seconds, pitch))


def put(folder: Path, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def upload(name, content):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


def run(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def dry_run(kind, *arguments):
    result = run("import", kind, *arguments, "--dry-run")
    assert result.exit_code == 0, result.stderr
    return rows(result.stdout)


def refusal(kind, *arguments):
    result = run("import", kind, *arguments, "--dry-run")
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


def bring(study, kind, *paths, by=OPERATOR, **options):
    """The counts or, if it was refused, the problems as one text."""
    reading, plan = plan_import(
        by=by, study=study, kind=kind, files=Disk(), paths=paths, options=Options(**options)
    )
    if plan is None:
        return "\n".join(map(str, [*reading.problems, *reading.questions]))
    apply_import(by=by, kind=kind, plan=plan)
    return plan.counts


def rows(text):
    return list(csv.DictReader(io.StringIO(text.decode() if isinstance(text, bytes) else text)))


def stored_export(study, format="csv", by=OPERATOR, **options):
    export = exports.describe_export(by=by, study=study, format=format, **options)
    exports.request_export(by=by, export=export)
    factories.run_jobs()
    export.refresh_from_db()
    return export


def download(export):
    with exports.open_export(by=OPERATOR, export=export) as file:
        return file.read()


def exported(study, format="csv", **options):
    """Every file of an export, by name."""
    with ZipFile(io.BytesIO(download(stored_export(study, format, **options)))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def frozen(study, name="Interim"):
    freeze = exports.create_freeze(by=OPERATOR, study=study, name=name)
    factories.run_jobs()
    freeze.refresh_from_db()
    return freeze


def followed(study, visits=2, instead=None, **fields):
    """Someone enrolled on 5 March 2024, with sessions, and a MoCA two days after the first."""
    defaults = {
        "enrolled_on": date(2024, 3, 5),
        "sex": "female",
        "education_years": 12,
        "identity": {"birth_date": date(1950, 4, 1)},
    }
    person = factories.participant(study, **defaults | fields)
    for visit in range(1, visits + 1):
        hold_session(person, visit, instead=instead)
    label = {"moca_raw": 24, "education_point": True, "diagnosis": "mci"}
    enter_label(by=OPERATOR, participant=person, assessed_on=date(2024, 3, 7), **label)
    return person
