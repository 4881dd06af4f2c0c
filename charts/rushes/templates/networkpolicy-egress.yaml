{{- if and .Values.networkPolicies.enabled .Values.networkPolicies.egress }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "rushes.metadata" (list $ "egress") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "rushes.selector" $ | nindent 6 }}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports: [{port: 50051}]
      to:
        - podSelector:
            matchLabels:
              {{- include "rushes.selector" $ | nindent 14 }}
    {{- toYaml .Values.networkPolicies.egress | nindent 4 }}
{{- end }}
