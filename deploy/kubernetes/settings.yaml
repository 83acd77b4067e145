# For Riak TS outside Kubernetes. If it runs in pods, use prometheus.preset: cadvisor.
nodes: [riak1.example.com, riak2.example.com, riak3.example.com]
prometheus:
  url: http://prometheus.monitoring:9090
admin:
  address: 0.0.0.0:8088
  token_file: /run/secrets/levee/admin-token
spool:
  dir: /tmp
ledger:
  url: redis://levee-redis:6379
  password_file: /run/secrets/levee/redis-password
  instances: 3
# Guards Riak's HTTP API too. The nodes' HTTP listener must then be open to these pods.
#http_listen: :8098
