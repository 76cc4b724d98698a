import os

import click


@click.command()
def command() -> None:
    """Download the speech models and the voice that an installation uses.

    They go into the folder that HF_HOME names, which can be copied to a host with no internet.
    """
    os.environ.pop("HF_HUB_OFFLINE", None)  # which keeps every other process from downloading

    from voxtrail_analytics.speech.hub import fetch_models
    from voxtrail_analytics.speech.settings import SpeechSettings
    from voxtrail_analytics.speech.voice import fetch_voice

    for path in (*fetch_models(SpeechSettings.from_environment()), fetch_voice()):
        click.echo(path)
