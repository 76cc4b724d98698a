"""The files that the ASK CLI deploys."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from voxtrail_analytics.errors import InputError
from voxtrail_skills.alexa.envelope import ANSWER_INTENT, ANSWER_SLOT
from voxtrail_skills.alexa.intents import INTENTS, INVOCATION, REMINDERS_SCOPE

DESCRIPTION = (
    "For people enrolled in a research study that uses Voxtrail. You need a code from your study "
    "team. At each visit the skill asks some spoken questions on memory and thinking, and sends "
    "your answers to your study. It gives no results, is not a diagnosis or medical advice, and "
    "cannot call for help. In an emergency, call your local emergency number."
)


def write_package(
    folder: Path,
    *,
    endpoint: str,
    locales: Sequence[str] = ("en-US",),
    wildcard: bool = False,
    privacy_policy: str = "",
) -> list[Path]:
    """Write `skill-package/` in an ASK CLI project's folder, and give the files' paths."""
    manifest = _manifest(_endpoint(endpoint), locales, wildcard, privacy_policy)
    files = {"skill-package/skill.json": manifest} | {
        f"skill-package/interactionModels/custom/{locale}.json": interaction_model()
        for locale in locales
    }
    if not (folder / "ask-resources.json").exists():  # the CLI keeps its own settings there
        files["ask-resources.json"] = {
            "askcliResourcesVersion": "2020-03-31",
            "profiles": {"default": {"skillMetadata": {"src": "./skill-package"}}},
        }
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(json.dumps(content, indent=2) + "\n")
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from error
    return [folder / name for name in files]


def interaction_model() -> dict[str, Any]:
    slot = {"name": ANSWER_SLOT, "type": "AMAZON.SearchQuery"}
    answer = {
        "name": ANSWER_INTENT,
        # An intent's samples need words around a search query. The slot's own, which apply while
        # it is being asked for, do not.
        "samples": [f"my answer is {{{ANSWER_SLOT}}}", f"my code is {{{ANSWER_SLOT}}}"],
        "slots": [slot | {"samples": [f"{{{ANSWER_SLOT}}}"]}],
    }
    others = [{"name": name, "samples": list(each.samples)} for name, each in INTENTS.items()]
    elicited = slot | {
        "elicitationRequired": True,
        "confirmationRequired": False,
        "prompts": {"elicitation": "Elicit.answer"},
    }
    dialog = {"name": ANSWER_INTENT, "confirmationRequired": False, "slots": [elicited]}
    return {
        "interactionModel": {
            "languageModel": {
                "invocationName": INVOCATION,
                "intents": [answer, *others],
                "types": [],
            },
            "dialog": {"delegationStrategy": "SKILL_RESPONSE", "intents": [dialog]},
            "prompts": [
                {"id": "Elicit.answer", "variations": [{"type": "PlainText", "value": "Go ahead."}]}
            ],
        }
    }


def _endpoint(address: str) -> str:
    """The skill's address, given either that or the installation's."""
    url = re.fullmatch(r"https://([\w-]+(?:\.[\w-]+)+)(?::443)?(/[\w./-]*)?", address.strip())
    if url is None:
        raise InputError(
            "Alexa needs a public https address on port 443, such as https://example.org/alexa/"
        )
    prefix = (url[2] or "").rstrip("/").removesuffix("/alexa")
    return f"https://{url[1]}{prefix}/alexa/"


def _manifest(uri: str, locales: Sequence[str], wildcard: bool, policy: str) -> dict[str, Any]:
    endpoint = {"uri": uri, "sslCertificateType": "Wildcard" if wildcard else "Trusted"}
    listing = {
        "name": INVOCATION.title(),
        "summary": "Spoken questions for people enrolled in a research study.",
        "description": DESCRIPTION,
        "examplePhrases": [f"Alexa, open {INVOCATION}", f"Alexa, ask {INVOCATION} to practice"],
    }
    privacy: dict[str, Any] = {
        "allowsPurchases": False,
        "usesPersonalInfo": True,
        "isChildDirected": False,
        "isExportCompliant": True,
        "containsAds": False,
    }
    if policy:
        privacy["locales"] = {locale: {"privacyPolicyUrl": policy} for locale in locales}
    return {
        "manifest": {
            "manifestVersion": "1.0",
            "publishingInformation": {
                "locales": dict.fromkeys(locales, listing),
                "category": "HEALTH_AND_FITNESS",
                "isAvailableWorldwide": False,
                "distributionCountries": sorted({locale[-2:] for locale in locales}),
                "testingInstructions": "Ask the study team for a link code in a simulated study.",
            },
            "apis": {
                "custom": {"endpoint": endpoint, "interfaces": [{"type": "ALEXA_PRESENTATION_APL"}]}
            },
            "events": {"endpoint": endpoint, "subscriptions": [{"eventName": "SKILL_DISABLED"}]},
            "permissions": [{"name": REMINDERS_SCOPE}],
            "privacyAndCompliance": privacy,
        }
    }
