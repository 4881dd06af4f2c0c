{{- if .Values.prometheusRule.enabled }}
{{- /* Each release watches its own namespace, or two releases would raise every alert twice. */}}
{{- $here := printf `job="rushes", namespace=%q` .Release.Namespace }}
{{- $file := .Files.Get "rules/alerts.yaml" | replace `job="rushes"` $here | fromYaml -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "rushes.metadata" (list $ "alerts") | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    {{- range $file.groups }}
    {{- $rules := list }}
    {{- range .rules }}
    {{- if not (has .alert $.Values.prometheusRule.without) }}{{ $rules = append $rules . }}{{ end }}
    {{- end }}
    - name: {{ .name }}
      rules:
        {{- toYaml $rules | nindent 8 }}
    {{- end }}
{{- end }}
