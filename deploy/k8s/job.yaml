---
# Source: rushes/templates/job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  labels:
    app.kubernetes.io/component: prepare
    app.kubernetes.io/instance: rushes
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: rushes
    app.kubernetes.io/version: 0.1.0
  name: rushes-prepare-1-0c4f86
  namespace: rushes
spec:
  backoffLimit: 8
  template:
    metadata:
      labels:
        app.kubernetes.io/component: prepare
        app.kubernetes.io/instance: rushes
        app.kubernetes.io/name: rushes
      annotations:
        checksum/settings: 90b6f100eeed797c63e2d0ae8da0b70baa751f01b9321c7dbd95e3be5eb4f9fd
    spec:
      serviceAccountName: "rushes-pods"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: "rushes-settings"
      restartPolicy: Never
      containers:
        - name: prepare
          args: [prepare]
          image: "rushes:0.1.0-cpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          envFrom:
            - configMapRef:
                name: "rushes-environment"
          env:
            - name: RUSHES_DEVICE
              value: cpu
            - name: RUSHES_CATALOG
              valueFrom:
                secretKeyRef: {name: "rushes-catalog", key: url}
            - name: RUSHES_TOKENS_EDITOR
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: editor, optional: true}
            - name: RUSHES_TOKENS_ADMIN
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: admin, optional: true}
            - name: RUSHES_TOKENS_SERVICE
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: service}
            - name: RUSHES_TOKENS_READER
              valueFrom:
                secretKeyRef: {name: "rushes-tokens", key: reader, optional: true}
            - name: RUSHES_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: access-key-id}
            - name: RUSHES_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: "rushes-s3", key: secret-access-key}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rushes}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rushes/settings, readOnly: true}
