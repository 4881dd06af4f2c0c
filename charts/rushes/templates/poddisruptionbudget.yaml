{{- range $name, $service := .Values.services }}
{{- if and $.Values.disruptionBudgets.enabled (not (include "rushes.isSingle" (list $ $name))) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "rushes.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "rushes.selectorOf" (list $ $name) | nindent 6 }}
{{- end }}
{{- end }}
