# The compose file's Prometheus. For your own, take the two jobs and the rules.
global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # One target for each Riak machine, named as in Levee's --node. A short interval admits more.
  - job_name: node
    static_configs:
      - targets: ["node-exporter:9100"]

  - job_name: levee
    authorization:
      credentials_file: /run/secrets/levee_admin_token
    static_configs:
      - targets: ["levee:8088"]
