{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.secrets.tls) }}
{{- range $name, $service := .Values.services }}
{{- $it := list $ $name }}
{{- $pool := get $.Values.pools $service.pool }}
{{- $answers := or (has "public" $service.is) (include "rushes.callers" $it) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "rushes.metadata" $it | nindent 2 }}
spec:
  {{- if not (and $.Values.keda.enabled $service.scaling) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  {{- if $answers }}
  {{- /* gRPC looks a name up at most every 30 s, so callers need that long to learn of a new pod. */}}
  minReadySeconds: 35
  {{- end }}
  progressDeadlineSeconds: 2400
  strategy:
    {{- if include "rushes.isSingle" (list $ $name) }}
    type: Recreate
    {{- else if gt (int $pool.gpus) 0 }}
    {{- /* There may be no spare GPU for a new pod until an old one has gone. */}}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "rushes.selectorOf" $it | nindent 6 }}
  template:
    metadata:
      {{- include "rushes.podMetadata" $it | nindent 6 }}
    spec:
      {{- include "rushes.pod" (list $ $service) | nindent 6 }}
      terminationGracePeriodSeconds: 45
      {{- if $answers }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "rushes.selectorOf" $it | nindent 14 }}
      {{- end }}
      containers:
        - name: {{ quote $name }}
          args: [serve, --target, {{ quote $name }}]
          {{- include "rushes.container" (list $ $service) | nindent 10 }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          {{- if $answers }}
          {{- /* Calls still come for a moment after the pod is told to go. */}}
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          {{- end }}
{{- end }}
