{{/* The recorder's variables. An address may hold a key, so no other pod is given the channels. */}}
{{- define "rushes.channelVariables" -}}
{{- range $name, $channel := .Values.channels }}
{{- $prefix := printf "RUSHES_CHANNELS_%s_" (upper $name) }}
{{- if not $channel.url }}
{{- include "rushes.fromSecret" (list (print $prefix "URL") $.Values.secrets.channels $name false) }}
{{- end }}
{{- range $key, $value := omit $channel "port" "protocol" }}
- name: {{ $prefix }}{{ upper $key }}
  {{- $text := toString $value }}
  {{- if kindIs "slice" $value }}{{ $text = join "," $value }}{{ end }}
  value: {{ replace "$" "$$" $text | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* The ports at which channels listen, as a list. */}}
{{- define "rushes.feedPorts" -}}
{{- range .Values.channels }}
{{- if .port }}
- {port: {{ int .port }}, protocol: {{ .protocol }}}
{{- end }}
{{- end }}
{{- end }}
