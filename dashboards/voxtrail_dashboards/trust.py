"""How far a model can be trusted, said beside what it says."""

from typing import Any

from voxtrail.results.models import ModelVersion


def headline(version: ModelVersion, task: str = "state") -> dict[str, Any]:
    """The default's figures: on this study's labels, where it has been tested on them."""
    document = version.local["evaluation"] if version.local else version.evaluation
    wanted = (task, "default")
    return next((r for r in document.get("results", ()) if (r["task"], r["method"]) == wanted), {})


def caution(version: ModelVersion | None) -> str:
    """Empty unless the model's only pass was in another study."""
    if not version or not version.external:
        return ""
    if version.local and version.local["activation"]["passed"]:
        return ""
    return f"{version} comes from another study, and has not yet passed on this one's labels."


def record_on_state(version: ModelVersion | None) -> str:
    if not version:
        return ""
    found = headline(version)
    below, above = (found["figures"][f"recall_{side}"]["value"] for side in ("below", "above"))
    return (
        f"{version} had a sensitivity of {below:.0%} and a specificity of {above:.0%} "
        f"on sessions {_tested_on(version, found)}."
    )


def record_on_change(version: ModelVersion) -> str:
    """Crossings are rare, so many that a model calls are false. A reader should know how many."""
    if not (found := headline(version, "change")):
        return ""
    table, told = found["confusion"], []
    for name, crossings in (("decline", "falls"), ("improved", "rises")):
        at = found["classes"].index(name)
        real, called = sum(table[at]), sum(row[at] for row in table)
        hits = table[at][at]
        told.append(f"{hits:.0f} of {real:.0f} {crossings}, with {called - hits:.0f} false alarms")
    return f"It found {told[0]}, and {told[1]}, in pairs {_tested_on(version, found)}."


def _tested_on(version: ModelVersion, found: dict[str, Any]) -> str:
    where = " in another study" if version.external and not version.local else ""
    return f"from {found['people']:,} people{where} whom it had not seen"
