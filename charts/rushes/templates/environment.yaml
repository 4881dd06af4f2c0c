apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rushes.metadata" (list $ "environment") | nindent 2 }}
data:
  {{- include "rushes.environment" $ | nindent 2 }}
