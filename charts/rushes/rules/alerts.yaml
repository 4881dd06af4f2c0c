# A Prometheus rule file. It expects Rushes' targets to have the job rushes, and their target's name as `service`.
# The chart adds the release's namespace to every selector.
groups:
  - name: rushes-services
    rules:
      - alert: RushesServiceDown
        expr: |
          absent(process_start_time_seconds{job="rushes", service="api"})
          or absent(process_start_time_seconds{job="rushes", service="mapper"})
          or absent(process_start_time_seconds{job="rushes", service="dcnn"})
          or absent(process_start_time_seconds{job="rushes", service="decode"})
          or absent(process_start_time_seconds{job="rushes", service="events"})
          or absent(process_start_time_seconds{job="rushes", service="handcrafted"})
          or absent(process_start_time_seconds{job="rushes", service="agsda"})
          or absent(process_start_time_seconds{job="rushes", service="stacking"})
          or absent(process_start_time_seconds{job="rushes", service="cascade"})
          or absent(process_start_time_seconds{job="rushes", service="indexer"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.service }} pod is running.
          description: Describe its pods. Look for a missing Secret, image, volume or GPU.

      - alert: RushesPodUnreachable
        expr: up{job="rushes"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Prometheus cannot scrape {{ $labels.pod }}.
          description: If the pod is healthy, check the metrics token, the certificate and the network policy.

      - alert: RushesPodRestarting
        expr: max by (namespace, service, pod) (changes(process_start_time_seconds{job="rushes"}[30m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pod }} has restarted {{ $value }} times in half an hour."
          description: Read its previous log. If it ran out of memory, raise its limit.

      - alert: RushesWaitingOnOutage
        expr: sum by (namespace, reason) (rate(rushes_outage_waits_total{job="rushes"}[3m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Work is waiting for something that Rushes stands on ({{ $labels.reason }}).
          description: The log lines that begin "Waiting" say what. Work goes on by itself once that is back.

  - name: rushes-indexing
    rules:
      # One video may take hours to decode, but it hands dcnn a chunk every few minutes. Any other long task passes checkpoints.
      - alert: RushesStageStalled
        expr: |
          (
            max by (namespace, stage) (rushes_lag_tasks{job="rushes", lane!="live", stage!~"decode|proxy"}) > 0
            unless sum by (namespace, stage) (increase(rushes_batch_size_count{job="rushes"}[10m])) > 0
            unless sum by (namespace, stage) (increase(rushes_long_task_checkpoints_total{job="rushes"}[10m])) > 0
          ) or (
            max by (namespace, stage) (rushes_lag_tasks{job="rushes", lane!="live", stage="decode"}) > 0
            unless on (namespace) increase(rushes_batch_size_count{job="rushes", stage=~"decode|dcnn"}[20m]) > 0
          ) or (
            max by (namespace, stage) (rushes_lag_tasks{job="rushes", lane!="live", stage="proxy"}) > 0
            unless on (namespace) increase(rushes_proxy_seconds_total{job="rushes"}[10m]) > 0
            unless on (namespace) increase(rushes_batch_size_count{job="rushes", stage="proxy"}[10m]) > 0
          )
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} has tasks waiting, and finishes none."
          description: See that it has pods, and read their logs. It is safe to delete them.

      - alert: RushesFreshBacklog
        expr: max by (namespace, stage) (rushes_lag_tasks{job="rushes", lane="fresh"}) > 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} fresh tasks are waiting for {{ $labels.stage }}."
          description: Give that stage more replicas, or send archive material in the back-fill lane.

      - alert: RushesSlowToSearchable
        expr: |
          histogram_quantile(0.9, sum by (namespace, le) (
            rate(rushes_time_to_searchable_seconds_bucket{job="rushes", lane="fresh"}[30m])
          )) > 600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than one fresh video in ten takes over ten minutes to become searchable.
          description: Find the stage with fresh tasks waiting, and give it more replicas.

      - alert: RushesVideosFailing
        expr: sum by (namespace, stage) (increase(rushes_failures_total{job="rushes", cause="attempts"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A video has used up its attempts in {{ $labels.stage }}.
          description: "`rushes list --state failed` gives the reason, and `rushes retry` takes it up again."

      # Masters that have long been on tape are no news, so it is the rise that counts.
      - alert: RushesStagesBlocked
        expr: |
          max by (namespace, stage) (rushes_stages{job="rushes", state="blocked"})
          > max by (namespace, stage) (min_over_time(rushes_stages{job="rushes", state="blocked"}[1h]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More videos are blocked in {{ $labels.stage }} than an hour ago.
          description: A file or a model is away, and `rushes list` says which. They go on by themselves when it is back.

      - alert: RushesMuchBadInput
        expr: sum by (namespace) (increase(rushes_failures_total{job="rushes", cause="bad_input"}[30m])) >= 10
        labels: {severity: warning}
        annotations:
          summary: Ten or more files in half an hour could not be read as video.
          description: "`rushes list --state failed` says why. Look at whatever sends them."

      - alert: RushesDeadLetters
        expr: sum by (namespace, topic) (increase(rushes_dead_letters_total{job="rushes"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A message on {{ $labels.topic }} was set aside.
          description: The dead-letters topic has it, with the reason. Mend its sender, and send it again.

      - alert: RushesTasksLost
        expr: sum by (namespace) (increase(rushes_republished_tasks_total{job="rushes"}[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Overdue tasks have been sent again for half an hour.
          description: Check the topics' retention, and that every pod has the same brokers and prefix.

  - name: rushes-live
    rules:
      - alert: RushesChannelSilent
        expr: max by (namespace, channel) (rushes_channel_silent{job="rushes"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The channel {{ $labels.channel }} should be recording, and nothing is being stored.
          description: "`rushes channels list` says why: its feed is away, the disk is full, or no recorder is running."

      - alert: RushesLiveBehind
        expr: max by (namespace, source, stage) (rushes_live_lag_seconds{job="rushes"}) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} is {{ $value | humanizeDuration }} behind {{ $labels.source }}."
          description: Recording goes on, and nothing is lost. Give that stage more replicas; if it is framing, give dcnn more.

  - name: rushes-queries
    rules:
      - alert: RushesSearchSlow
        expr: |
          histogram_quantile(0.95, sum by (namespace, kind, le) (rate(rushes_query_seconds_bucket{job="rushes"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than one {{ $labels.kind }} search in twenty takes over a second.
          description: Look at the processor use of api, mapper and dcnn, and at how fast S3 answers.

      - alert: RushesCallsFailing
        expr: |
          sum by (namespace, service) (rate(rushes_grpc_calls_total{job="rushes", code=~"INTERNAL|UNAVAILABLE"}[5m]))
          / sum by (namespace, service) (rate(rushes_grpc_calls_total{job="rushes"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} fails {{ $value | humanizePercentage }} of its calls."
          description: The error that callers get names the store or the peer. For INTERNAL, read the log.

      - alert: RushesAtItsLimits
        expr: |
          sum by (namespace, method) (rate(rushes_grpc_calls_total{job="rushes", code="RESOURCE_EXHAUSTED"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.method }} calls keep being refused at a limit."
          description: Run more api replicas, or raise settings.limits.

      - alert: RushesSavedSearchesFailing
        expr: max by (namespace) (rushes_saved_searches{job="rushes", state="failing"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Saved searches have not been able to check new videos for half an hour.
          description: "`rushes searches list --all` says which, and why. They catch up once that is mended."

      - alert: RushesWebhookBehind
        expr: |
          max by (namespace, webhook) (rushes_webhook_deliveries{job="rushes", state="failed"}) > 0
          or max by (namespace, webhook) (rushes_webhook_deliveries{job="rushes", state="waiting"}) > 0
          unless sum by (namespace, webhook) (increase(rushes_webhook_attempts_total{job="rushes", outcome="delivered"}[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The webhook {{ $labels.webhook }} has taken nothing for half an hour, or events for it were given up.
          description: "`rushes webhooks log` says how it answered, and `rushes webhooks redeliver` sends them again."

      - alert: RushesAuditBehind
        expr: max by (namespace) (rushes_audit_lag_seconds{job="rushes"}) > 1800
        labels: {severity: warning}
        annotations:
          summary: The log collector has not taken the audit trail for half an hour.
          description: The api's log says how it answered. Nothing is lost, and it is all sent once that is mended.

      - alert: RushesRightsUnchecked
        expr: max by (namespace) (rushes_rights_queue_videos{job="rushes"}) > 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: For six hours, some videos have been waiting to be searched for footage with rights.
          description: Until they are, they do not count as usable. The api's log says if a master cannot be read.

      - alert: RushesSearchIndexAway
        expr: max by (namespace) (rushes_opensearch_status{job="rushes", status=~"red|unreachable"}) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: OpenSearch cannot be reached, or lacks a shard. Searches fail, and new videos wait.
          description: Bring its nodes back. If a shard is lost for good, delete its index, and the indexer fills it again.

      - alert: RushesSearchReplicasAway
        expr: max by (namespace) (rushes_opensearch_status{job="rushes", status="yellow"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: For half an hour, some of the search index's replicas have been missing.
          description: Ask OpenSearch why, with _cluster/allocation/explain.

      - alert: RushesSearchIndexFilling
        expr: max by (namespace) (rushes_index_filling{job="rushes"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The search index lacked some videos, and has been filled for a quarter of an hour.
          description: Searches say that they are partial until it is done. Find out what lost the rows.

      - alert: RushesBackupOld
        expr: time() - (max by (namespace) (rushes_backup_time_seconds{job="rushes"}) > 0) > 8 * 86400
        labels: {severity: warning}
        annotations:
          summary: Backups were taken once, but none has been completed for eight days.
          description: Read the log of the latest backup pod.
