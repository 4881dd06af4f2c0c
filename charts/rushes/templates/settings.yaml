{{- /* A file, not variables: Rushes refuses a misspelt name in a file, and could not see one among variables. */ -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rushes.metadata" (list $ "settings") | nindent 2 }}
data:
  rushes.toml: {{ toToml .Values.settings | quote }}
