apiVersion: v1
kind: Service
metadata:
  name: levee
spec:
  selector: {app: levee}
  ports:
    - {name: riak, port: 8087}
    # Open once settings.yaml has http_listen.
    - {name: http, port: 8098}
---
# Names each pod, for Prometheus and for its console.
apiVersion: v1
kind: Service
metadata:
  name: levee-admin
spec:
  clusterIP: None
  selector: {app: levee}
  ports:
    - {name: admin, port: 8088}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: levee
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: levee}
---
# A StatefulSet, so that each Levee keeps its row counts across restarts.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: levee
spec:
  serviceName: levee-admin
  replicas: 3
  podManagementPolicy: Parallel
  minReadySeconds: 15
  selector:
    matchLabels: {app: levee}
  template:
    metadata:
      labels: {app: levee}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: levee}
      containers:
        - name: levee
          image: levee
          args: [serve, --config, /etc/levee/settings.yaml]
          ports:
            - {name: riak, containerPort: 8087}
            - {name: http, containerPort: 8098}
            - {name: admin, containerPort: 8088}
          # Not /ready: that fails on every Levee at once when Prometheus is down, though writes
          # and small queries could go on.
          readinessProbe:
            tcpSocket: {port: riak}
            periodSeconds: 5
          lifecycle:
            preStop:
              # Time for the Service to stop sending new connections.
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/levee, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/levee, readOnly: true}
            - {name: state, mountPath: /var/lib/levee}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: levee}}
        - {name: secrets, secret: {secretName: levee}}
        # The spool, with room above its quota.
        - {name: tmp, emptyDir: {sizeLimit: 3Gi}}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
