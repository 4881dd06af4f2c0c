{{- $kafka := .Values.kafka }}
{{- $keda := .Values.keda }}
{{- $secrets := .Values.secrets }}
{{- $mechanisms := dict "" "none" "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512" }}
{{- $stages := .Files.Get "stages.yaml" | fromYaml }}
{{- range $name, $service := .Values.services }}
{{- if and $keda.enabled $service.scaling }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "rushes.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "rushes.nameOf" (list $ $name) | quote }}
  minReplicaCount: {{ $service.scaling.min }}
  maxReplicaCount: {{ $service.scaling.max }}
  pollingInterval: {{ $keda.pollingInterval }}
  cooldownPeriod: {{ $keda.scaleDownAfter }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: {{ $keda.scaleDownAfter }}
  triggers:
    {{- $triggers := list }}
    {{- range $stage := get $stages $name | default (list $name) }}
    {{- /* A recording always has a task or two waiting, and more only while a stage falls behind. */}}
    {{- $thresholds := merge (dict "live" 16) $service.scaling }}
    {{- range $lane := ternary (list "live" "fresh" "backfill") (list "fresh" "backfill") (has $stage $stages.live) }}
    {{- $trigger := ternary $lane (printf "%s-%s" $stage $lane) (eq $stage $name) }}
    {{- $triggers = append $triggers (list $trigger (printf "%s.%s" $stage $lane) (get $thresholds $lane)) }}
    {{- end }}
    {{- end }}
    {{- /* Each waiting part of a job's scoring of the library asks for a replica. */}}
    {{- with get (dict "indexer" "jobs.scoring.parts" "events" "jobs.events.parts") $name }}
    {{- $triggers = append $triggers (list "parts" . 1) }}
    {{- end }}
    {{- range $triggers }}
    {{- $topic := printf "%s.%s" $kafka.prefix (index . 1) }}
    - type: kafka
      name: {{ first . }}
      metadata:
        bootstrapServers: {{ quote $kafka.brokers }}
        topic: {{ quote $topic }}
        consumerGroup: {{ quote $topic }}
        lagThreshold: {{ last . | int | quote }}
        {{- /* scaleToZeroOnInvalidOffset would leave a stage at 0 with tasks waiting, once its offsets expire. */}}
        {{- /* A stage that is woken for nothing commits its offsets, and so goes back to 0. */}}
        offsetResetPolicy: earliest
        version: {{ quote $keda.kafkaVersion }}
        sasl: {{ get $mechanisms $kafka.saslMechanism }}
        tls: {{ ternary "enable" "disable" $kafka.tls }}
      {{- if or $secrets.kafkaUser $secrets.kafkaAuthority $secrets.kafkaCertificate }}
      authenticationRef:
        name: {{ include "rushes.nameOf" (list $ "kafka") | quote }}
      {{- end }}
    {{- end }}
{{- end }}
{{- end }}
