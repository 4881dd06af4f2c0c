{{- $secrets := .Values.secrets }}
{{- if and .Values.keda.enabled (or $secrets.kafkaUser $secrets.kafkaAuthority $secrets.kafkaCertificate) }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "rushes.metadata" (list $ "kafka") | nindent 2 }}
spec:
  secretTargetRef:
    {{- with $secrets.kafkaUser }}
    - {parameter: username, name: {{ quote . }}, key: username}
    - {parameter: password, name: {{ quote . }}, key: password}
    {{- end }}
    {{- with $secrets.kafkaAuthority }}
    - {parameter: ca, name: {{ quote . }}, key: ca.crt}
    {{- end }}
    {{- with $secrets.kafkaCertificate }}
    - {parameter: cert, name: {{ quote . }}, key: tls.crt}
    - {parameter: key, name: {{ quote . }}, key: tls.key}
    {{- end }}
{{- end }}
