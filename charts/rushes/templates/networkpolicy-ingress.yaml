{{- /* A rule with an empty `from` lets everyone in, so such a rule is left out. */}}
{{- $policies := .Values.networkPolicies }}
{{- range $name, $service := .Values.services }}
{{- if $policies.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "rushes.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "rushes.selectorOf" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- with include "rushes.callers" (list $ $name) }}
    - ports: [{port: 50051}]
      from:
        {{- range splitList " " . }}
        - podSelector:
            matchLabels:
              {{- include "rushes.selectorOf" (list $ .) | nindent 14 }}
        {{- end }}
    {{- end }}
    {{- if and (has "public" $service.is) $policies.clients }}
    - ports: [{port: 50051}, {port: 8080}]
      from:
        {{- toYaml $policies.clients | nindent 8 }}
    {{- end }}
    {{- $feeds := include "rushes.feedPorts" $ | fromYamlArray }}
    {{- if and (has "recording" $service.is) $feeds $policies.senders }}
    - ports: {{ toJson $feeds }}
      from:
        {{- toYaml $policies.senders | nindent 8 }}
    {{- end }}
    {{- with $policies.scrapers }}
    - ports: [{port: 8080}]
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
{{- end }}
