{{/* Templates that concern one service take (list $ NAME). */}}

{{/* Short enough to leave room for any service's name, and the Job's. */}}
{{- define "rushes.name" -}}
{{- ternary .Release.Name (print .Release.Name "-rushes") (contains "rushes" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "rushes.nameOf" -}}
{{- include "rushes.name" (first .) }}-{{ last . -}}
{{- end }}

{{- define "rushes.host" -}}
{{- include "rushes.nameOf" . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{- define "rushes.selector" -}}
app.kubernetes.io/name: rushes
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "rushes.selectorOf" -}}
{{ include "rushes.selector" (first .) }}
app.kubernetes.io/component: {{ last . | quote }}
{{- end }}

{{/* Ends with the labels, so that a template can add its own. */}}
{{- define "rushes.metadata" -}}
{{- $ := first . -}}
name: {{ include "rushes.nameOf" . | quote }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "rushes.selectorOf" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service | quote }}
{{- end }}

{{/* The services that call this one, with spaces between. */}}
{{- define "rushes.callers" -}}
{{- $called := last . }}
{{- $callers := list }}
{{- range $name, $service := (first .).Values.services }}
{{- if has $called $service.calls }}{{ $callers = append $callers $name }}{{ end }}
{{- end }}
{{- join " " $callers }}
{{- end }}

{{/* Is not empty if only one of the service may run. Writers of the embedded index would only wait for each other. */}}
{{- define "rushes.isSingle" -}}
{{- $values := (first .).Values }}
{{- if and (has "single" (get $values.services (last .)).is) (not $values.opensearch.hosts) }}yes{{ end }}
{{- end }}
