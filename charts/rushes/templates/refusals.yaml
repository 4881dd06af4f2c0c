{{- /* Renders nothing. It refuses values that the schema allows one by one, but that contradict each other. */}}
{{- $values := .Values }}
{{- $secrets := $values.secrets }}

{{- range $name, $service := $values.services }}
  {{- $at := print "services." $name }}
  {{- if not (hasKey $values.pools $service.pool) }}
    {{- fail (printf "%s.pool is %s, but there is no such pool. Add it to pools, or choose another." $at $service.pool) }}
  {{- end }}
  {{- range $service.calls }}
    {{- if not (hasKey $values.services .) }}
      {{- fail (printf "%s calls %s, which is not among the services. Put it back." $name .) }}
    {{- end }}
  {{- end }}
  {{- if and (include "rushes.isSingle" (list $ $name)) (or $service.scaling (gt (int $service.replicas) 1)) }}
    {{- fail (printf "Only one %s may run. Leave %s.replicas at 1, with no scaling, or set opensearch.hosts." $name $at) }}
  {{- end }}
  {{- if and $service.scaling (not (has "stage" $service.is)) }}
    {{- fail (printf "%s takes no tasks from Kafka, so it has no lag to scale on. Set %s.replicas instead." $name $at) }}
  {{- end }}
  {{- $least := int $service.replicas }}
  {{- $most := $least }}
  {{- if and $values.keda.enabled $service.scaling }}
    {{- $least = int $service.scaling.min }}
    {{- $most = int $service.scaling.max }}
  {{- end }}
  {{- if gt $least $most }}
    {{- fail (printf "%s.scaling.min is above its max. Lower the one, or raise the other." $at) }}
  {{- end }}
  {{- if and (eq $least 0) (or (has "public" $service.is) (include "rushes.callers" (list $ $name))) }}
    {{- fail (printf "%s answers queries, so it may never have no replicas. Give it at least 1." $name) }}
  {{- end }}
  {{- if and (eq $least 0) (eq $name "events") }}
    {{- fail "events takes jobs, which no lag would wake it for. Give it at least 1 replica." }}
  {{- end }}
  {{- if and (has "stage" $service.is) (gt $most (int $values.kafka.partitions)) }}
    {{- fail (printf "%s could have %d replicas, but only %d would get tasks. Raise kafka.partitions, or ask for fewer." $name $most (int $values.kafka.partitions)) }}
  {{- end }}
{{- end }}

{{- if not (hasKey $values.pools $values.prepare.pool) }}
  {{- fail (printf "prepare.pool is %s, but there is no such pool. Add it to pools, or choose another." $values.prepare.pool) }}
{{- end }}
{{- range $name, $pool := $values.pools }}
  {{- if and $pool.device (gt (int $pool.gpus) 0) }}
    {{- fail (printf "pools.%s has GPUs, but its device is %s. Take away one or the other." $name $pool.device) }}
  {{- end }}
{{- end }}

{{- if ne (empty $values.kafka.saslMechanism) (empty $secrets.kafkaUser) }}
  {{- fail "SASL needs both kafka.saslMechanism and secrets.kafkaUser. Set both, or neither." }}
{{- end }}
{{- if and (or $secrets.kafkaAuthority $secrets.kafkaCertificate) (not $values.kafka.tls) }}
  {{- fail "There is a certificate for Kafka in secrets, but kafka.tls is off. Turn it on." }}
{{- end }}

{{- if and (contains "europeana" (dig "providers" "use" "" $values.settings | toString)) (not $secrets.europeana) }}
  {{- fail "settings.providers.use has europeana, which needs a key. Name its Secret in secrets.europeana." }}
{{- end }}

{{- $blobs := print (trimSuffix "/" $values.s3.blobs) "/" }}
{{- $index := print (trimSuffix "/" $values.s3.index) "/" }}
{{- if or (hasPrefix $blobs $index) (hasPrefix $index $blobs) }}
  {{- fail "s3.blobs and s3.index overlap. Give each a prefix of its own." }}
{{- end }}

{{- with $values.backup.target }}
  {{- $target := print (trimSuffix "/" .) "/" }}
  {{- if or (hasPrefix $blobs $target) (hasPrefix $index $target) }}
    {{- fail "backup.target lies in s3.blobs or s3.index. Give it a place of its own, best in another bucket." }}
  {{- end }}
  {{- if not (hasKey $values.pools $values.backup.pool) }}
    {{- fail (printf "backup.pool is %s, but there is no such pool. Add it to pools, or choose another." $values.backup.pool) }}
  {{- end }}
{{- end }}

{{- range $name, $webhook := $values.settings.webhooks }}
  {{- if or (hasKey $webhook "secret") (hasKey $webhook "secret_file") (not $secrets.webhooks) }}
    {{- fail (printf "The webhook %s takes its secret from the key %s of a Secret, and never from settings. Name that in secrets.webhooks." $name $name) }}
  {{- end }}
{{- end }}

{{- range $name, $channel := $values.channels }}
  {{- if not (or $channel.url $secrets.channels) }}
    {{- fail (printf "The channel %s has no address. Give it a url, or name a Secret with the key %s in secrets.channels." $name $name) }}
  {{- end }}
  {{- if and $channel.listen (not $channel.port) }}
    {{- fail (printf "The channel %s listens, so it needs the port and the protocol at which it does." $name) }}
  {{- end }}
  {{- if and $channel.port (gt (int $values.services.recorder.replicas) 1) }}
    {{- fail (printf "The channel %s listens, and its sender cannot know which recorder has it. Set services.recorder.replicas to 1." $name) }}
  {{- end }}
  {{- if and $channel.port $values.networkPolicies.enabled (not $values.networkPolicies.senders) }}
    {{- fail (printf "The channel %s listens, but nobody may reach it. Set networkPolicies.senders." $name) }}
  {{- end }}
{{- end }}

{{- $isFolder := hasPrefix "/" $values.model.name }}
{{- if and (or $values.model.offline $isFolder) (not $values.model.claim) }}
  {{- fail "The model is not to be downloaded, but no volume holds it. Set model.claim." }}
{{- end }}
{{- if and $isFolder (not (hasPrefix "/models/" (print (clean $values.model.name) "/"))) }}
  {{- fail "model.name is a folder outside /models, which is where model.claim is mounted. Name one inside it." }}
{{- end }}

{{- $mounted := list "/var/lib/rushes/" "/etc/rushes/" "/opt/rushes/" "/models/" "/tmp/" }}
{{- range $values.media.volumes }}
  {{- $path := print (clean .path) "/" }}
  {{- range $mounted }}
    {{- if or (hasPrefix . $path) (hasPrefix $path .) }}
      {{- fail (printf "The media volume at %s overlaps %s. Give it a path of its own, such as one under /media." $path .) }}
    {{- end }}
  {{- end }}
  {{- $mounted = append $mounted $path }}
{{- end }}

{{- $elsewhere := dict
  "catalog" "secrets.catalog" "tokens" "secrets.tokens" "tls" "secrets.tls" "s3" "s3 and secrets.s3"
  "blobs" "s3.blobs" "index" "s3.index" "model" "model.name" "device" "pools" "peers" "services"
  "media_folders" "media" "watch.folders" "media.volumes" "grpc" "pods.listen" "http" "pods.listen"
  "data" "" "config" "" "channels" "channels"
  "kafka.brokers" "kafka.brokers" "kafka.prefix" "kafka.prefix" "kafka.partitions" "kafka.partitions"
  "kafka.tls" "kafka.tls" "kafka.sasl_mechanism" "kafka.saslMechanism"
  "kafka.bucket_events_topic" "kafka.bucketEventsTopic"
  "kafka.username" "secrets.kafkaUser" "kafka.password" "secrets.kafkaUser" "kafka.ca_file" "secrets.kafkaAuthority"
  "kafka.cert_file" "secrets.kafkaCertificate" "kafka.key_file" "secrets.kafkaCertificate"
  "opensearch.hosts" "opensearch.hosts" "opensearch.prefix" "opensearch.prefix"
  "opensearch.shards" "opensearch.shards" "opensearch.replicas" "opensearch.replicas"
  "opensearch.username" "secrets.opensearchUser" "opensearch.password" "secrets.opensearchUser"
  "opensearch.ca_file" "secrets.opensearchAuthority"
  "opensearch.cert_file" "secrets.opensearchCertificate" "opensearch.key_file" "secrets.opensearchCertificate"
  "providers.europeana_key" "secrets.europeana"
  "oidc.client_secret" "secrets.signOn" "oidc.ca_file" "secrets.companyAuthority"
  "audit.authorization" "secrets.auditCollector" "audit.ca_file" "secrets.companyAuthority"
}}
{{- range $section, $value := $values.settings }}
  {{- $names := list $section }}
  {{- if kindIs "map" $value }}
    {{- range $key, $_ := $value }}{{ $names = append $names (print $section "." $key) }}{{ end }}
  {{- end }}
  {{- range $names }}
    {{- if hasKey $elsewhere . }}
      {{- $advice := "Leave it out" }}
      {{- with get $elsewhere . }}{{ $advice = printf "Use the value %s instead" . }}{{ end }}
      {{- fail (printf "settings.%s is the chart's to set. %s." . $advice) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if and $values.networkPolicies.enabled (ne $values.publicService.type "ClusterIP") }}
  {{- $outside := false }}
  {{- range $values.networkPolicies.clients }}{{ $outside = or $outside (hasKey . "ipBlock") }}{{ end }}
  {{- if not $outside }}
    {{- fail (printf "publicService is a %s, but the network policy lets in only pods. Add an ipBlock to networkPolicies.clients." $values.publicService.type) }}
  {{- end }}
{{- end }}

{{- range $values.prometheusRule.without }}
  {{- if not (contains (print "- alert: " . "\n") ($.Files.Get "rules/alerts.yaml")) }}
    {{- fail (printf "prometheusRule.without names %s, but there is no such alert. docs/operations.md lists them." .) }}
  {{- end }}
{{- end }}
{{- if and $values.prometheusRule.enabled (not $values.serviceMonitor.enabled) }}
  {{- fail "The alerts rest on the labels that the ServiceMonitor gives. Turn on serviceMonitor.enabled too." }}
{{- end }}
