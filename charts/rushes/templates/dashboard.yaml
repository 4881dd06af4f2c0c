{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
{{- if $.Values.dashboards.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rushes.metadata" (list $ (print "dashboard-" (base $path | trimSuffix ".json"))) | nindent 2 }}
    grafana_dashboard: "1"
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- /* Grafana's sidecar puts every chart's files in one folder. */}}
  rushes-{{ base $path }}: |
    {{- $.Files.Get $path | trim | nindent 4 }}
{{- end }}
{{- end }}
