{{- range $name, $service := .Values.services }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "rushes.metadata" (list $ $name) | nindent 2 }}
  {{- if and (has "public" $service.is) $.Values.publicService.annotations }}
  annotations:
    {{- toYaml $.Values.publicService.annotations | nindent 4 }}
  {{- end }}
spec:
  {{- if has "public" $service.is }}
  type: {{ $.Values.publicService.type }}
  {{- else }}
  {{- /* Callers get every pod's address, and take turns among them. One address would pin each caller to one pod. */}}
  clusterIP: None
  {{- end }}
  selector:
    {{- include "rushes.selectorOf" (list $ $name) | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: http, port: 8080, targetPort: http}
{{- end }}
