# Cases for `promtool test rules`, one sample a minute. test_monitoring.py adds the job and the namespace to each series.
# `fires` gives the series, the minute at which to look, and the labels of the one alert expected. `quiet` is a near miss.
RushesServiceDown:
  fires:
    at: 20
    labels: {job: rushes, service: indexer, severity: critical}
    series: &four
      process_start_time_seconds{service="api"}: 1x60
      process_start_time_seconds{service="mapper"}: 1x60
      process_start_time_seconds{service="dcnn"}: 1x60
      process_start_time_seconds{service="decode"}: 1x60
      process_start_time_seconds{service="events"}: 1x60
      process_start_time_seconds{service="handcrafted"}: 1x60
      process_start_time_seconds{service="agsda"}: 1x60
      process_start_time_seconds{service="stacking"}: 1x60
      process_start_time_seconds{service="cascade"}: 1x60
      process_start_time_seconds{service="indexer"}: 1x9 stale
  quiet:  # The indexer is being replaced, and proxy has scaled to nothing.
    at: 13
    series: *four

RushesPodUnreachable:
  fires:
    at: 20
    labels: {job: rushes, pod: a, severity: warning}
    series:
      up{pod="a"}: 1x5 0x20
      up{pod="b"}: 1x30
  quiet:
    at: 10
    series:
      up{pod="a"}: 1x5 0x20

RushesPodRestarting:
  fires:
    at: 20
    labels: {service: dcnn, pod: a, severity: warning}
    series:
      process_start_time_seconds{service="dcnn", pod="a"}: 1x4 2x4 3x4 4x10
  quiet:  # A new pod is not a restart.
    at: 20
    series:
      process_start_time_seconds{service="dcnn", pod="a"}: 1x4 2x4 3x4
      process_start_time_seconds{service="dcnn", pod="b"}: _x15 4x10

RushesWaitingOnOutage:
  fires:
    at: 15
    labels: {reason: UNAVAILABLE, severity: critical}
    series:
      rushes_outage_waits_total{reason="UNAVAILABLE"}: 0+6x30
      rushes_outage_waits_total{reason="DISK_FULL"}: 0x30
  quiet:  # PostgreSQL restarted.
    at: 15
    series:
      rushes_outage_waits_total{reason="UNAVAILABLE"}: 0x10 6+6x2 18x20

RushesStageStalled:
  fires:
    - at: 40
      labels: {stage: cascade, severity: critical}
      series:
        rushes_lag_tasks{stage="cascade", lane="fresh"}: 3x60
        rushes_lag_tasks{stage="dcnn", lane="fresh"}: 3x60
        rushes_batch_size_count{stage="cascade"}: 0+1x5 5x60
        rushes_batch_size_count{stage="dcnn"}: 0+1x60
        rushes_long_task_checkpoints_total{stage="cascade"}: 7x60
        rushes_long_task_checkpoints_total{stage="speech"}: 0+90x60
    - at: 40  # decode has no pod, and so no series
      labels: {stage: decode, severity: critical}
      series:
        rushes_lag_tasks{stage="decode", lane="fresh"}: 1x60
        rushes_batch_size_count{stage="dcnn"}: 7x60
    - at: 40
      labels: {stage: proxy, severity: critical}
      series:
        rushes_lag_tasks{stage="proxy", lane="fresh"}: 1x60
        rushes_proxy_seconds_total{service="proxy"}: 900x60
  quiet:  # One long programme is being decoded, another transcoded, and cascade is idle.
    at: 40
    series:
      rushes_lag_tasks{stage="proxy", lane="fresh"}: 1x60
      rushes_proxy_seconds_total{service="proxy"}: 0+90x60
      rushes_lag_tasks{stage="handcrafted", lane="fresh"}: 1x60
      rushes_long_task_checkpoints_total{stage="handcrafted"}: 0+90x60
      rushes_lag_tasks{stage="added", lane="fresh"}: 1x60
      rushes_long_task_checkpoints_total{stage="added"}: 0+90x60
      rushes_lag_tasks{stage="decode", lane="fresh"}: 1x60
      rushes_lag_tasks{stage="cascade", lane="fresh"}: 0x60
      rushes_batch_size_count{stage="decode"}: 0x60
      rushes_batch_size_count{stage="dcnn"}: 0+1x60

RushesFreshBacklog:
  fires:
    at: 35
    labels: {stage: dcnn, severity: warning}
    series:
      rushes_lag_tasks{stage="dcnn", lane="fresh"}: 150x60
  quiet:
    at: 35
    series:
      rushes_lag_tasks{stage="dcnn", lane="fresh"}: 90x60
      rushes_lag_tasks{stage="dcnn", lane="backfill"}: 50000x60

RushesSlowToSearchable:
  fires:
    at: 30
    labels: {severity: warning}
    series:
      rushes_time_to_searchable_seconds_bucket{lane="fresh", le="600.0"}: 0+8x60
      rushes_time_to_searchable_seconds_bucket{lane="fresh", le="1800.0"}: 0+10x60
      rushes_time_to_searchable_seconds_bucket{lane="fresh", le="+Inf"}: 0+10x60
  quiet:
    at: 30
    series:
      rushes_time_to_searchable_seconds_bucket{lane="fresh", le="600.0"}: 0+19x60
      rushes_time_to_searchable_seconds_bucket{lane="fresh", le="1800.0"}: 0+20x60
      rushes_time_to_searchable_seconds_bucket{lane="fresh", le="+Inf"}: 0+20x60
      rushes_time_to_searchable_seconds_bucket{lane="backfill", le="600.0"}: 0x60
      rushes_time_to_searchable_seconds_bucket{lane="backfill", le="1800.0"}: 0+50x60
      rushes_time_to_searchable_seconds_bucket{lane="backfill", le="+Inf"}: 0+50x60

RushesVideosFailing:
  fires:
    at: 15
    labels: {stage: decode, severity: warning}
    series:
      rushes_failures_total{stage="decode", cause="attempts"}: 0x10 1x60
  quiet:
    at: 50
    series:
      rushes_failures_total{stage="decode", cause="attempts"}: 0x10 1x60
      rushes_failures_total{stage="decode", cause="bad_input"}: 0+1x60

RushesStagesBlocked:
  fires:
    at: 30
    labels: {stage: speech, severity: warning}
    series:
      rushes_stages{stage="speech", state="blocked"}: 500x10 501x60
  quiet:
    at: 30
    series:
      rushes_stages{stage="speech", state="blocked"}: 500x10 501x5 500x60
      rushes_stages{stage="speech", state="warning"}: 0+1x60

RushesMuchBadInput:
  fires:
    at: 30
    labels: {severity: warning}
    series:
      rushes_failures_total{stage="decode", cause="bad_input"}: 0x10 12x60
  quiet:
    at: 30
    series:
      rushes_failures_total{stage="decode", cause="bad_input"}: 0x10 8x60

RushesDeadLetters:
  fires:
    at: 15
    labels: {topic: rushes.ingest, severity: warning}
    series:
      rushes_dead_letters_total{topic="rushes.ingest"}: 0x10 1x60
  quiet:
    at: 50
    series:
      rushes_dead_letters_total{topic="rushes.ingest"}: 0x10 1x60

RushesTasksLost:
  fires:
    at: 40
    labels: {severity: warning}
    series:
      rushes_republished_tasks_total{pod="a"}: 0+1x60
  quiet:  # Kafka lost its disk once.
    at: 40
    series:
      rushes_republished_tasks_total{pod="a"}: 0x34 900x30

RushesSearchSlow:
  fires:
    at: 15
    labels: {kind: text, severity: warning}
    series:
      rushes_query_seconds_bucket{kind="text", le="1.0"}: 0+90x30
      rushes_query_seconds_bucket{kind="text", le="2.5"}: 0+100x30
      rushes_query_seconds_bucket{kind="text", le="+Inf"}: 0+100x30
  quiet:
    at: 15
    series:
      rushes_query_seconds_bucket{kind="text", le="1.0"}: 0+97x30
      rushes_query_seconds_bucket{kind="text", le="2.5"}: 0+100x30
      rushes_query_seconds_bucket{kind="text", le="+Inf"}: 0+100x30

RushesCallsFailing:
  fires:
    at: 15
    labels: {service: api, severity: critical}
    series:
      rushes_grpc_calls_total{service="api", code="OK"}: 0+90x30
      rushes_grpc_calls_total{service="api", code="UNAVAILABLE"}: 0+10x30
  quiet:  # The callers' own mistakes do not count.
    at: 15
    series:
      rushes_grpc_calls_total{service="api", code="OK"}: 0+50x30
      rushes_grpc_calls_total{service="api", code="NOT_FOUND"}: 0+48x30
      rushes_grpc_calls_total{service="api", code="INTERNAL"}: 0+2x30

RushesAtItsLimits:
  fires:
    at: 20
    labels: {method: UploadVideo, severity: warning}
    series:
      rushes_grpc_calls_total{method="UploadVideo", code="RESOURCE_EXHAUSTED"}: 0+1x30
  quiet:
    at: 20
    series:
      rushes_grpc_calls_total{method="UploadVideo", code="RESOURCE_EXHAUSTED"}: 0x17 40x20
      rushes_grpc_calls_total{method="UploadVideo", code="OK"}: 0+9x30

RushesSavedSearchesFailing:
  fires:
    at: 35
    labels: {severity: warning}
    series:
      rushes_saved_searches{state="failing"}: 1x40
  quiet:  # A short outage, and a back-fill that keeps them busy.
    at: 35
    series:
      rushes_saved_searches{state="failing"}: 0x20 3x20
      rushes_saved_searches{state="behind"}: 5x40

RushesWebhookBehind:
  fires:
    at: 35
    labels: {severity: warning, webhook: mam}
    series:
      rushes_webhook_deliveries{webhook="mam", state="waiting"}: 3x40
      rushes_webhook_attempts_total{webhook="mam", outcome="delivered"}: 7x40
  quiet:  # A back-fill that keeps it busy.
    at: 35
    series:
      rushes_webhook_deliveries{webhook="mam", state="waiting"}: 300x40
      rushes_webhook_deliveries{webhook="mam", state="failed"}: 0x40
      rushes_webhook_attempts_total{webhook="mam", outcome="delivered"}: 0+60x40

RushesAuditBehind:
  fires:
    at: 35
    labels: {severity: warning}
    series:
      rushes_audit_lag_seconds{}: 0+60x40
  quiet:  # The collector is restarted.
    at: 35
    series:
      rushes_audit_lag_seconds{}: 0x29 0+60x10

RushesRightsUnchecked:
  fires:
    at: 370
    labels: {severity: warning}
    series:
      rushes_rights_queue_videos{}: 2x380
  quiet:  # It is emptied now and then.
    at: 370
    series:
      rushes_rights_queue_videos{}: 2x180 0 2x200

RushesSearchIndexAway:
  fires:
    at: 6
    labels: {severity: critical}
    series:
      rushes_opensearch_status{status="red"}: 0 1x10
  quiet:  # A replica has taken over.
    at: 6
    series:
      rushes_opensearch_status{status="red"}: 0 1 0x10
      rushes_opensearch_status{status="yellow"}: 0 0 1x10

RushesSearchReplicasAway:
  fires:
    at: 35
    labels: {severity: warning}
    series:
      rushes_opensearch_status{status="yellow"}: 1x40
  quiet:
    at: 35
    series:
      rushes_opensearch_status{status="yellow"}: 1x20 0x20

RushesSearchIndexFilling:
  fires:
    at: 20
    labels: {severity: warning}
    series:
      rushes_index_filling{}: 1x30
  quiet:
    at: 20
    series:
      rushes_index_filling{}: 0x10 1x20

RushesBackupOld:
  fires:
    at: 11530
    labels: {severity: warning}
    series:
      rushes_backup_time_seconds{}: 60x11540
  quiet:  # Those who back up by other means have none.
    at: 11530
    series:
      rushes_backup_time_seconds{}: 0x11540

RushesChannelSilent:
  fires:
    at: 8
    labels: {severity: critical, channel: news}
    series:
      rushes_channel_silent{channel="news"}: 0x4 1x6
  quiet:  # A feed that was soon back.
    at: 8
    series:
      rushes_channel_silent{channel="news"}: 0x6 1 0x4

RushesLiveBehind:
  fires:
    at: 10
    labels: {severity: warning, source: news, stage: speech}
    series:
      rushes_live_lag_seconds{source="news", stage="speech"}: 0+20x12
  quiet:  # It is catching up after a restart.
    at: 10
    series:
      rushes_live_lag_seconds{source="news", stage="speech"}: 4x6 200 150 100 70 4
