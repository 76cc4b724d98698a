"""Accessibility checks, by axe-core."""

from axe_playwright_python.sync_playwright import Axe


def violations(page, impacts=("serious", "critical")):
    """A line for each element on the page that breaks a rule. Assert that there are none."""
    return [
        f"{page.url}: {rule['id']} ({rule['impact']}) at {node['html'][:160]}"
        for rule in Axe().run(page).response["violations"]
        if rule["impact"] in impacts
        for node in rule["nodes"]
    ]
