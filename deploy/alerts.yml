# Every service reports the whole stack, hence max. docs/operations.md says what to do for each.
groups:
  - name: thrice
    rules:
      - alert: ThriceServiceDown
        expr: absent(up{job="thrice"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: No service answers Prometheus. }
      - alert: ThriceRedisDown
        expr: max(thrice_redis_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: No service can reach Redis. }
      - alert: ThriceRoleMissing
        expr: max by (role) (thrice_processes) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "No {{ $labels.role }} is running." }
      - alert: ThriceStoresDisagree
        expr: max(thrice_mismatch) == 1
        for: 1m
        labels: { severity: critical }
        annotations: { summary: Redis or the archive has lost data. }
      - alert: ThriceFull
        expr: max(thrice_full) == 1
        for: 5m
        labels: { severity: critical }
        annotations: { summary: Redis is too full to take events. }
      - alert: ThriceLagging
        expr: max(thrice_lag_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Events wait {{ $value | humanizeDuration }} for a worker." }
      - alert: ThriceArchiveLagging
        expr: max(thrice_archive_lag_seconds) > 120
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The keeper is {{ $value | humanizeDuration }} behind." }
      - alert: ThriceIndexLagging
        expr: max(thrice_index_lag_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Indexing has been behind for {{ $value | humanizeDuration }}." }
      - alert: ThriceDiskFilling
        expr: min(thrice_disk_free_bytes / thrice_disk_bytes) < 0.15
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "The keeper's disk has {{ $value | humanizePercentage }} free." }
      - alert: ThriceBackupOld
        expr: time() - max(thrice_last_backup_timestamp_seconds) > 2 * 86400
        for: 1d
        labels: { severity: warning }
        annotations: { summary: No backup was made in the last two days. }
      - alert: ThriceStageStuck
        expr: max by (stage) (thrice_stage_stuck_projects) > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The {{ $labels.stage }} stage keeps failing." }
      - alert: ThriceRedisMemory
        expr: max(thrice_redis_used_bytes / (thrice_redis_max_bytes > 0)) > 0.7
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Redis uses {{ $value | humanizePercentage }} of its maxmemory." }
      - alert: ThriceRedisUnsafe
        expr: max(thrice_redis_warnings) > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: Redis may evict keys or does not persist them. }
      - alert: ThriceThrottling
        expr: sum(rate(thrice_http_request_seconds_count{status="429"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: Publishers are being told to slow down. }
      - alert: ThriceDeadLetters
        expr: max(increase(thrice_dead_letters_total[15m])) > 0
        labels: { severity: info }
        annotations: { summary: Some stream entries could not be taken. }
