{{- /* A file, not variables: Rushes refuses a misspelt name in a file, and could not see one among variables. */}}
{{- $hosts := .Values.settings.http_hosts | default list }}
{{- if kindIs "string" $hosts }}{{ $hosts = regexSplit " *, *" $hosts -1 }}{{ end }}
{{- $settings := set (deepCopy .Values.settings) "http_hosts" (append $hosts (include "rushes.host" (list $ "api"))) }}
{{- range $name, $webhook := $settings.webhooks }}
{{- $_ := set $webhook "secret_file" (print "/etc/rushes/webhooks/" $name) }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rushes.metadata" (list $ "settings") | nindent 2 }}
data:
  rushes.toml: {{ toToml $settings | quote }}
