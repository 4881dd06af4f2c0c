{{/* What the pods of the services and of the Job have in common. ENTRY is a table of the values, such as a service. */}}

{{/* Takes (list $ NAME). */}}
{{- define "rushes.podMetadata" -}}
{{- $ := first . -}}
labels:
  {{- merge (include "rushes.selectorOf" . | fromYaml) $.Values.pods.labels | toYaml | nindent 2 }}
annotations:
  {{- $settings := print (include "rushes.environment" $) (toToml $.Values.settings) | sha256sum }}
  {{- merge (dict "checksum/settings" $settings) $.Values.pods.annotations | toYaml | nindent 2 }}
{{- end }}

{{/* Takes (list $ ENTRY). */}}
{{- define "rushes.pod" -}}
{{- $ := first . }}
{{- $entry := last . }}
{{- $values := $.Values -}}
serviceAccountName: {{ include "rushes.nameOf" (list $ "pods") | quote }}
automountServiceAccountToken: false
{{- /* A Service named rushes-kafka would set RUSHES_KAFKA_PORT, which Rushes would read as a setting. */}}
enableServiceLinks: false
securityContext:
  {{- $restricted := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
  {{- merge $restricted $values.pods.securityContext | toYaml | nindent 2 }}
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field, $value := omit (get $values.pools $entry.pool) "gpus" "device" }}
{{- if $value }}{{ dict $field $value | toYaml | nindent 0 }}{{ end }}
{{- end }}
volumes:
  - name: data
    emptyDir: {}
  - name: tmp
    emptyDir: {}
  - name: settings
    configMap:
      name: {{ include "rushes.nameOf" (list $ "settings") | quote }}
  {{- range $folder, $secret := include "rushes.secretFolders" $ | fromYaml }}
  - name: {{ $folder }}
    secret:
      secretName: {{ quote $secret }}
  {{- end }}
  {{- if and $values.secrets.webhooks (has "public" $entry.is) }}
  - name: webhooks
    secret:
      secretName: {{ quote $values.secrets.webhooks }}
  {{- end }}
  {{- if has "modelReader" $entry.is }}
  - name: models
    {{- if $values.model.claim }}
    persistentVolumeClaim:
      claimName: {{ quote $values.model.claim }}
      readOnly: {{ $values.model.offline }}
    {{- else }}
    emptyDir: {}
    {{- end }}
  {{- end }}
  {{- if has "mediaReader" $entry.is }}
  {{- $claims := list }}
  {{- range $values.media.volumes }}{{ $claims = append $claims .claim }}{{ end }}
  {{- range uniq $claims }}
  - name: {{ include "rushes.mediaVolume" . }}
    persistentVolumeClaim:
      claimName: {{ quote . }}
      readOnly: true
  {{- end }}
  {{- end }}
{{- end }}

{{/* Takes (list $ ENTRY). */}}
{{- define "rushes.container" -}}
{{- $ := first . }}
{{- $entry := last . }}
{{- $values := $.Values }}
{{- $pool := get $values.pools $entry.pool }}
{{- $tag := print ($values.image.tag | default $.Chart.AppVersion) (ternary "-gpu" "-cpu" (gt (int $pool.gpus) 0)) -}}
image: {{ print $values.image.repository ":" $tag | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  {{- $gpus := ternary (dict "limits" (dict "nvidia.com/gpu" $pool.gpus)) dict (gt (int $pool.gpus) 0) }}
  {{- merge $gpus ($entry.resources | default dict) | toYaml | nindent 2 }}
envFrom:
  - configMapRef:
      name: {{ include "rushes.nameOf" (list $ "environment") | quote }}
env:
  - name: RUSHES_DEVICE
    value: {{ $pool.device | default (ternary "cuda" "cpu" (gt (int $pool.gpus) 0)) }}
  {{- if and (has "stage" $entry.is) (dig "resources" "requests" "cpu" "" $entry) (not (hasKey $values.settings "cores")) }}
  {{- /* With no limit on its processor, a pod would size itself to the whole node. */}}
  - name: RUSHES_CORES
    valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
  {{- end }}
  {{- range $entry.calls }}
  - name: RUSHES_PEERS_{{ upper . }}
    value: {{ print (include "rushes.host" (list $ .)) ":50051" | quote }}
  {{- end }}
  {{- include "rushes.secretVariables" $ | trim | nindent 2 }}
  {{- if and $values.secrets.europeana (has "public" $entry.is) }}
  {{- include "rushes.fromSecret" (list "RUSHES_PROVIDERS_EUROPEANA_KEY" $values.secrets.europeana "key" false) | trim | nindent 2 }}
  {{- end }}
  {{- if and $values.secrets.signOn (has "public" $entry.is) }}
  {{- include "rushes.fromSecret" (list "RUSHES_OIDC_CLIENT_SECRET" $values.secrets.signOn "client-secret" false) | trim | nindent 2 }}
  {{- end }}
  {{- if and $values.secrets.auditCollector (has "public" $entry.is) }}
  {{- include "rushes.fromSecret" (list "RUSHES_AUDIT_AUTHORIZATION" $values.secrets.auditCollector "authorization" false) | trim | nindent 2 }}
  {{- end }}
  {{- if and $values.channels (has "recording" $entry.is) }}
  {{- include "rushes.channelVariables" $ | trim | nindent 2 }}
  {{- end }}
  {{- with concat $values.pods.env ($entry.env | default list) }}{{ toYaml . | nindent 2 }}{{ end }}
volumeMounts:
  - {name: data, mountPath: /var/lib/rushes}
  - {name: tmp, mountPath: /tmp}
  - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
  {{- range $folder, $_ := include "rushes.secretFolders" $ | fromYaml }}
  - {name: {{ $folder }}, mountPath: /etc/rushes/{{ $folder }}, readOnly: true}
  {{- end }}
  {{- if and $values.secrets.webhooks (has "public" $entry.is) }}
  - {name: webhooks, mountPath: /etc/rushes/webhooks, readOnly: true}
  {{- end }}
  {{- if has "modelReader" $entry.is }}
  - {name: models, mountPath: /models, readOnly: {{ $values.model.offline }}}
  {{- end }}
  {{- if has "mediaReader" $entry.is }}
  {{- range $values.media.volumes }}
  - name: {{ include "rushes.mediaVolume" .claim }}
    mountPath: {{ quote .path }}
    {{- with .subPath }}
    subPath: {{ quote . }}
    {{- end }}
    readOnly: true
  {{- end }}
  {{- end }}
{{- end }}

{{/* A claim's name may be longer than a volume's, and may have dots. */}}
{{- define "rushes.mediaVolume" -}}
media-{{ sha256sum . | trunc 8 }}
{{- end }}
