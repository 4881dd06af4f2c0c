{{- define "rushes.preparePod" -}}
metadata:
  {{- include "rushes.podMetadata" (list $ "prepare") | nindent 2 }}
spec:
  {{- include "rushes.pod" (list $ .Values.prepare) | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: prepare
      args: [prepare]
      {{- include "rushes.container" (list $ .Values.prepare) | nindent 6 }}
{{- end }}

{{- /* A Job's pod cannot be changed, and to `helm template` every revision is the first; so the name has a digest too. */}}
{{- $pod := include "rushes.preparePod" $ -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- $metadata := include "rushes.metadata" (list $ "prepare") | fromYaml }}
  {{- $name := printf "%s-%d-%s" $metadata.name .Release.Revision (sha256sum $pod | trunc 6) }}
  {{- set $metadata "name" $name | toYaml | nindent 2 }}
spec:
  backoffLimit: 8
  template:
    {{- $pod | nindent 4 }}
