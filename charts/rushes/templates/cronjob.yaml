{{- with .Values.backup.target }}
{{- $podName := dict "name" "POD_NAME" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.name")) }}
{{- $entry := merge (dict "env" (list $podName)) $.Values.backup -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "rushes.metadata" (list $ "backup") | nindent 2 }}
spec:
  schedule: {{ quote $entry.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        metadata:
          {{- include "rushes.podMetadata" (list $ "backup") | nindent 10 }}
        spec:
          {{- include "rushes.pod" (list $ $entry) | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: backup
              {{- /* A pod's name has the minute for which it was scheduled, so the prefixes sort by time. */}}
              args: [backup, {{ print (trimSuffix "/" .) "/$(POD_NAME)" | quote }}]
              {{- include "rushes.container" (list $ $entry) | nindent 14 }}
{{- end }}
