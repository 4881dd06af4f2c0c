{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "rushes.metadata" (list $ "metrics") | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "rushes.selector" $ | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ quote .Values.serviceMonitor.interval }}
      authorization:
        type: Bearer
        credentials: {name: {{ quote .Values.secrets.tokens }}, key: metrics}
      {{- with .Values.secrets.tls }}
      scheme: https
      tlsConfig:
        {{- /* Pods are scraped by address, and all of them have the same certificate. */}}
        serverName: {{ include "rushes.host" (list $ "api") | quote }}
        ca:
          secret: {name: {{ quote . }}, key: ca.crt}
      {{- end }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: rushes}
        - {action: replace, targetLabel: service, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]}
{{- end }}
