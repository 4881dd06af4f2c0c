{{/* The settings that every pod shares. They go in a ConfigMap, where Kubernetes expands no $(NAME). */}}
{{- define "rushes.environment" -}}
{{- $values := .Values }}
{{- $media := $values.media.buckets }}
{{- $watched := list }}
{{- range $values.media.volumes }}
{{- if .watch }}{{ $watched = append $watched .path }}{{ else }}{{ $media = append $media .path }}{{ end }}
{{- end -}}
HF_HUB_CACHE: /models
HF_HUB_OFFLINE: {{ ternary "1" "0" $values.model.offline | quote }}
RUSHES_DATA: /var/lib/rushes
RUSHES_CONFIG: /etc/rushes/settings/rushes.toml
RUSHES_GRPC: {{ print $values.pods.listen ":50051" | quote }}
RUSHES_HTTP: {{ print $values.pods.listen ":8080" | quote }}
RUSHES_MODEL: {{ quote $values.model.name }}
RUSHES_BLOBS: {{ quote $values.s3.blobs }}
RUSHES_INDEX: {{ quote $values.s3.index }}
RUSHES_S3_ENDPOINT: {{ quote $values.s3.endpoint }}
RUSHES_S3_REGION: {{ quote $values.s3.region }}
RUSHES_OPENSEARCH_HOSTS: {{ join "," $values.opensearch.hosts | quote }}
RUSHES_OPENSEARCH_PREFIX: {{ quote $values.opensearch.prefix }}
RUSHES_OPENSEARCH_SHARDS: {{ quote $values.opensearch.shards }}
RUSHES_OPENSEARCH_REPLICAS: {{ quote $values.opensearch.replicas }}
RUSHES_MEDIA_FOLDERS: {{ join "," $media | quote }}
RUSHES_WATCH_FOLDERS: {{ join "," $watched | quote }}
RUSHES_KAFKA_BROKERS: {{ quote $values.kafka.brokers }}
RUSHES_KAFKA_PREFIX: {{ quote $values.kafka.prefix }}
RUSHES_KAFKA_PARTITIONS: {{ quote $values.kafka.partitions }}
RUSHES_KAFKA_TLS: {{ quote $values.kafka.tls }}
RUSHES_KAFKA_SASL_MECHANISM: {{ quote $values.kafka.saslMechanism }}
RUSHES_KAFKA_BUCKET_EVENTS_TOPIC: {{ quote $values.kafka.bucketEventsTopic }}
{{- if $values.serviceMonitor.enabled }}
{{- /* For a Secret with no readers' key. Kubernetes would leave $(READERS) as it is if nothing defined it. */}}
READERS: ""
{{- end }}
{{- if $values.secrets.companyAuthority }}
RUSHES_OIDC_CA_FILE: /etc/rushes/company-authority/ca.crt
RUSHES_AUDIT_CA_FILE: /etc/rushes/company-authority/ca.crt
{{- end }}
{{- if $values.secrets.kafkaAuthority }}
RUSHES_KAFKA_CA_FILE: /etc/rushes/kafka-authority/ca.crt
{{- end }}
{{- if $values.secrets.kafkaCertificate }}
RUSHES_KAFKA_CERT_FILE: /etc/rushes/kafka-certificate/tls.crt
RUSHES_KAFKA_KEY_FILE: /etc/rushes/kafka-certificate/tls.key
{{- end }}
{{- if $values.secrets.opensearchAuthority }}
RUSHES_OPENSEARCH_CA_FILE: /etc/rushes/opensearch-authority/ca.crt
{{- end }}
{{- if $values.secrets.opensearchCertificate }}
RUSHES_OPENSEARCH_CERT_FILE: /etc/rushes/opensearch-certificate/tls.crt
RUSHES_OPENSEARCH_KEY_FILE: /etc/rushes/opensearch-certificate/tls.key
{{- end }}
{{- if $values.secrets.tls }}
RUSHES_TLS_CERT_FILE: /etc/rushes/tls/tls.crt
RUSHES_TLS_KEY_FILE: /etc/rushes/tls/tls.key
RUSHES_TLS_CA_FILE: /etc/rushes/tls/ca.crt
{{- end }}
{{- end }}

{{/* The Secrets that are mounted, by their folder under /etc/rushes. */}}
{{- define "rushes.secretFolders" -}}
{{- $secrets := .Values.secrets }}
{{- $folders := dict "tls" $secrets.tls "kafka-authority" $secrets.kafkaAuthority "kafka-certificate" $secrets.kafkaCertificate "catalog-authority" $secrets.catalogAuthority "company-authority" $secrets.companyAuthority "opensearch-authority" $secrets.opensearchAuthority "opensearch-certificate" $secrets.opensearchCertificate }}
{{- range $folder, $secret := $folders }}
{{- if $secret }}
{{ $folder }}: {{ quote $secret }}
{{- end }}
{{- end }}
{{- end }}

{{- define "rushes.secretVariables" -}}
{{- $secrets := .Values.secrets }}
{{- include "rushes.fromSecret" (list "RUSHES_CATALOG" $secrets.catalog "url" false) }}
{{- range list "editor" "admin" }}
{{- include "rushes.fromSecret" (list (print "RUSHES_TOKENS_" (upper .)) $secrets.tokens . true) }}
{{- end }}
{{- include "rushes.fromSecret" (list "RUSHES_TOKENS_SERVICE" $secrets.tokens "service" false) }}
{{- if .Values.serviceMonitor.enabled }}
{{- include "rushes.fromSecret" (list "READERS" $secrets.tokens "reader" true) }}
{{- include "rushes.fromSecret" (list "SCRAPER" $secrets.tokens "metrics" false) }}
- name: RUSHES_TOKENS_READER
  value: $(READERS),$(SCRAPER)
{{- else }}
{{- include "rushes.fromSecret" (list "RUSHES_TOKENS_READER" $secrets.tokens "reader" true) }}
{{- end }}
{{- with $secrets.s3 }}
{{- include "rushes.fromSecret" (list "RUSHES_S3_ACCESS_KEY_ID" . "access-key-id" false) }}
{{- include "rushes.fromSecret" (list "RUSHES_S3_SECRET_ACCESS_KEY" . "secret-access-key" false) }}
{{- end }}
{{- with $secrets.kafkaUser }}
{{- include "rushes.fromSecret" (list "RUSHES_KAFKA_USERNAME" . "username" false) }}
{{- include "rushes.fromSecret" (list "RUSHES_KAFKA_PASSWORD" . "password" false) }}
{{- end }}
{{- with $secrets.opensearchUser }}
{{- include "rushes.fromSecret" (list "RUSHES_OPENSEARCH_USERNAME" . "username" false) }}
{{- include "rushes.fromSecret" (list "RUSHES_OPENSEARCH_PASSWORD" . "password" false) }}
{{- end }}
{{- if $secrets.catalogAuthority }}
- name: PGSSLROOTCERT
  value: /etc/rushes/catalog-authority/ca.crt
- name: PGSSLMODE
  value: verify-full
{{- end }}
{{- end }}

{{/* Takes (list VARIABLE SECRET KEY OPTIONAL). */}}
{{- define "rushes.fromSecret" }}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 }}{{ if index . 3 }}, optional: true{{ end }}}
{{- end }}
