from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import handles


@handles("demo.voice", Queue.SPEECH)
def voice(study_id: int) -> None:
    from voxtrail_site.demo.voices import voice_next

    voice_next(study_id)
