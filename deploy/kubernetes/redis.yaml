# Holds only leases that the Levees renew, so it needs no disk and no replica.
apiVersion: v1
kind: Service
metadata:
  name: levee-redis
spec:
  selector: {app: levee-redis}
  ports:
    - {name: redis, port: 6379}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: levee-redis
spec:
  replicas: 1
  # Two at once would be two ledgers, each granting the whole headroom.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: levee-redis}
  template:
    metadata:
      labels: {app: levee-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.2-alpine
          args: [--save, "", --requirepass, $(PASSWORD)]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: levee, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: levee-redis
spec:
  podSelector:
    matchLabels: {app: levee-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: levee}
      ports:
        - {port: 6379}
