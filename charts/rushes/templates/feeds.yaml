{{- with include "rushes.feedPorts" $ | fromYamlArray }}
apiVersion: v1
kind: Service
metadata:
  {{- include "rushes.metadata" (list $ "feeds") | nindent 2 }}
  {{- with $.Values.feedService.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $.Values.feedService.type }}
  selector:
    {{- include "rushes.selectorOf" (list $ "recorder") | nindent 4 }}
  ports:
    {{- range . }}
    - {name: {{ lower .protocol }}-{{ .port }}, port: {{ .port }}, protocol: {{ .protocol }}}
    {{- end }}
{{- end }}
