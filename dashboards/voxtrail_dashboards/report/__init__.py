"""The PDF for a participant's file."""

from voxtrail_dashboards.report.document import participant_report

__all__ = ["participant_report"]
