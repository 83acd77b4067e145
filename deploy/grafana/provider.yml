apiVersion: 1
providers:
  - name: Levee
    type: file
    options:
      path: /etc/grafana/dashboards
