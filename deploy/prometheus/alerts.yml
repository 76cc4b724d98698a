# Every web server reports the same figures for jobs and processes, so take their max, not their sum.
groups:
  - name: voxtrail
    rules:
      - alert: VoxtrailDown
        expr: max(voxtrail_database_up) == 0 or absent(voxtrail_database_up)
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No web server can reach the database, so no interview can be taken.

      - alert: VoxtrailTurnsSlow
        expr: >
          histogram_quantile(0.99,
            sum by (le) (rate(voxtrail_turn_seconds_bucket{channel="alexa"}[10m]))) > 2
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Alexa's turns are slow. It gives up after about 8 seconds.

      - alert: VoxtrailUrgentWorkWaits
        expr: max(voxtrail_jobs_oldest_wait_seconds{queue="quick"}) > 120
        for: 2m
        labels: { severity: page }
        annotations:
          summary: The quick queue is stuck. Without its worker, no call for help is mailed. Run voxtrail doctor.

      - alert: VoxtrailUrgentMailFails
        expr: max(voxtrail_jobs_retrying{kind="staff.notify"}) > 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: An alert's mail has not gone. Tell the study team, then run voxtrail doctor.

      - alert: VoxtrailProcessMissing
        expr: max by (role) (voxtrail_processes) == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No {{ $labels.role }} process is running.

      - alert: VoxtrailRequestsFail
        expr: sum by (area) (increase(voxtrail_requests_total{status="5xx"}[10m])) > 0
        labels: { severity: ticket }
        annotations:
          summary: Requests in {{ $labels.area }} have failed. The log says where.

      - alert: VoxtrailBacklog
        expr: max by (queue) (voxtrail_jobs_oldest_wait_seconds{queue!="quick"}) > 6 * 3600
        labels: { severity: ticket }
        annotations:
          summary: The {{ $labels.queue }} queue needs another worker.

      - alert: VoxtrailJobsFail
        expr: max by (kind) (voxtrail_jobs_retrying + voxtrail_jobs_failed) > 0
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.kind }} keeps failing. See Administration, Background work."

      - alert: VoxtrailRetentionLate
        expr: time() - max(voxtrail_periodic_done_timestamp_seconds{kind="exchange.retention"}) > 3 * 3600
        labels: { severity: ticket }
        annotations:
          summary: Nothing that is past its time has been deleted for three hours.

      - alert: VoxtrailBackupLate
        expr: time() - max(voxtrail_backup_timestamp_seconds) > 2 * 24 * 3600
        labels: { severity: ticket }
        annotations:
          summary: No backup has been made for two days.
