"""The privacy class of every model field. A test fails on a field that has none."""

from enum import StrEnum


class Privacy(StrEnum):
    # Says who someone is, or may: free text can hold anything. Never exported, but for the code.
    IDENTITY = "identity"
    # A date or time in a participant's life. By default it leaves only as days from baseline.
    DATE = "date"
    # What they said, how they sound, and vectors of either. Takes the separate right, and consent.
    SPEECH = "speech"
    # About a participant, without saying who: scores, labels, demographics.
    RESEARCH = "research"
    # About a member of staff. Never exported.
    STAFF = "staff"
    # A credential, or its digest. Never exported or shown.
    SECRET = "secret"
    # Settings, versions, row ids and figures of whole cohorts.
    SYSTEM = "system"


IDENTITY, DATE, SPEECH, RESEARCH, STAFF, SECRET, SYSTEM = Privacy
OF_PARTICIPANTS = {IDENTITY, DATE, SPEECH, RESEARCH}

# Automatic ids and foreign keys are SYSTEM, and are not listed.
FIELDS: dict[str, dict[Privacy, str]] = {
    "accounts.User": {
        STAFF: "email name last_login is_active is_administrator",
        SECRET: "password",
    },
    "jobs.Job": {SYSTEM: "kind subject queue due_at prompt attempts failed error done_at"},
    "jobs.Heartbeat": {SYSTEM: "process role fingerprint seen_at"},
    "studies.BatteryVersion": {SYSTEM: "digest name version source"},
    "studies.Study": {
        SYSTEM: "code name simulated channels visit_count interval_days window_days cutoff "
        "label_window_days emergency_number crisis_line skill_url send_reminders consent_version "
        "created_at",
        STAFF: "responder_email contact",
    },
    "studies.Membership": {STAFF: "role"},
    "studies.Cohort": {SYSTEM: "name"},
    "studies.Variable": {SYSTEM: "name label kind choices"},
    "studies.Invitation": {STAFF: "email roles created_at expires_at", SECRET: "digest"},
    "studies.Token": {
        STAFF: "name permissions created_at expires_at last_used_at",
        SECRET: "digest",
    },
    "studies.AuditEvent": {
        IDENTITY: "detail",
        STAFF: "actor at",
        SYSTEM: "action study_id participant_id",
    },
    "studies.Participant": {
        IDENTITY: "code variables timezone household",
        DATE: "enrolled_on exited_on",
        RESEARCH: "export_id sex education_years pace hearing remind form_start form_step "
        "exit_reason",
    },
    "studies.Identity": {
        IDENTITY: "given_name family_name birth_date email phone partner_name partner_email"
    },
    "studies.Consent": {
        DATE: "signed_on recorded_at",
        RESEARCH: "version by_proxy transcripts audio training sharing",
    },
    "studies.Label": {
        DATE: "assessed_on",
        RESEARCH: "moca_raw education_point moca_version diagnosis",
    },
    "studies.Note": {IDENTITY: "text", DATE: "on", RESEARCH: "kind"},
    "studies.Visit": {DATE: "opens_on due_on closes_on moved_from", RESEARCH: "number form"},
    "interviews.Session": {
        IDENTITY: "timezone device_timezone conditions void_reason",
        DATE: "started_at finished_at voided_at",
        SPEECH: "state",
        RESEARCH: "practice form channel status",
    },
    "interviews.Turn": {
        IDENTITY: "request_id reply",
        DATE: "at",
        SPEECH: "text",
        RESEARCH: "item part",
    },
    "interviews.Answer": {DATE: "asked_at ended_at", RESEARCH: "item ending replayed"},
    "interviews.Recording": {
        DATE: "created_at",
        SPEECH: "file sha256",
        RESEARCH: "part content_type seconds exclude",
    },
    "interviews.MissingSound": {RESEARCH: "item part awaited", SYSTEM: "key"},
    "interviews.Piece": {DATE: "take ends_at", SPEECH: "file", SYSTEM: "number"},
    "interviews.PersonalLink": {SECRET: "digest", DATE: "issued_at", RESEARCH: "channel mailed"},
    "interviews.Alert": {
        DATE: "raised_at closed_at",
        SPEECH: "message values",
        RESEARCH: "item kind status",
    },
    "interviews.Comment": {IDENTITY: "text", DATE: "at"},
    "interviews.DeviceLink": {IDENTITY: "account device code reminder", DATE: "linked_at"},
    "interviews.LinkCode": {SECRET: "digest", DATE: "expires_at"},
    "interviews.WrongCode": {SECRET: "account device", SYSTEM: "at"},
    "results.Analysis": {
        DATE: "created_at",
        SPEECH: "text words pauses peaks vectors salience",
        RESEARCH: "measures problems missing",
        SYSTEM: "versions",
    },
    "results.Embedding": {SPEECH: "text_digest vector", SYSTEM: "version"},
    "results.SessionFeatures": {SPEECH: "vectors"},
    "results.Correction": {
        IDENTITY: "reason",
        DATE: "at",
        SPEECH: "transcript",
        RESEARCH: "score invalid",
    },
    "results.Scoring": {
        DATE: "created_at",
        SPEECH: "items digest",
        RESEARCH: "measures",
        SYSTEM: "current scorer_version recogniser",
    },
    "results.Result": {
        DATE: "created_at",
        RESEARCH: "composite probability assessment estimate changes saliency",
        SYSTEM: "current digest code_version",
    },
    "results.Summary": {
        DATE: "last_session_at alerted_at",
        RESEARCH: "need sessions sparkline change_z standing leading probability alerts "
        "missing_items below",
    },
    "results.Reference": {SYSTEM: "number active created_at norms group people figures"},
    "results.ModelVersion": {
        RESEARCH: "artifact evaluation",
        SYSTEM: "number active created_at norms status problem passed external feature_sets "
        "activation local card",
    },
    "results.VoiceVersion": {RESEARCH: "artifact evaluation", SYSTEM: "problem passed activation"},
    "exchange.Import": {
        IDENTITY: "file options preview",
        SYSTEM: "kind status created_at counts begun",
    },
    "exchange.Freeze": {SYSTEM: "name created_at header"},
    "exchange.FrozenRecord": {IDENTITY: "record"},
    "exchange.Export": {
        IDENTITY: "file",
        SYSTEM: "format extras internal created_at status problem size counts",
    },
    "exchange.Retention": {SYSTEM: "audio_days participant_days export_days erasure_allowed"},
    "exchange.Erasure": {SYSTEM: "study_id digest at"},
    "exchange.Discard": {SYSTEM: "name"},
    "staff.Reminder": {DATE: "on", RESEARCH: "kind sent"},
    "staff.Notice": {DATE: "sent_at"},
    # Django's own, and those of the sign-in library.
    "auth.Permission": {SYSTEM: "name codename"},
    "auth.Group": {SYSTEM: "name"},
    "contenttypes.ContentType": {SYSTEM: "app_label model"},
    "sessions.Session": {SECRET: "session_key session_data", STAFF: "expire_date"},
    "account.EmailAddress": {STAFF: "email verified primary"},
    "account.EmailConfirmation": {STAFF: "created sent", SECRET: "key"},
    "mfa.Authenticator": {STAFF: "type created_at last_used_at", SECRET: "data"},
}


def classes(model: str) -> dict[str, Privacy]:
    """By field name, for a model's label such as `studies.Identity`."""
    return {name: kind for kind, names in FIELDS.get(model, {}).items() for name in names.split()}
