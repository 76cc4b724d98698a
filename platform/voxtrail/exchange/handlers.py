"""The jobs of imports, exports, erasure and retention."""

from datetime import timedelta

from voxtrail.exchange import erasure, retention, storage
from voxtrail.exchange.exports import services as exports
from voxtrail.exchange.imports import services as imports
from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import handles, periodic

handles("exchange.check", Queue.BULK)(imports.check)
handles("exchange.import", Queue.BULK)(imports.carry_out)
handles("exchange.import_few", Queue.QUICK)(imports.carry_out)
handles("exchange.export", Queue.BULK)(exports.make)
handles("exchange.freeze", Queue.BULK)(exports.fill_freeze)
handles("exchange.erased", Queue.BULK, prompt=True)(erasure.finish)
handles("exchange.discard", Queue.BULK)(lambda _: storage.empty_bin())
periodic("exchange.retention", timedelta(hours=1), Queue.BULK)(retention.enforce)
