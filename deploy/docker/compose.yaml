# Levee, Prometheus, node_exporter and Grafana, for one Riak TS node on this same machine.
# In an unpacked release:
#   LEVEE_ADMIN_TOKEN=... docker compose -f deploy/docker/compose.yaml up
# Clients then connect to 127.0.0.1:8187. Riak's protocol has no login by default, so for clients on
# other machines set PUBLISH_IP to this machine's address on a network that you trust.
# Riak must listen on an address that containers can reach.
name: levee

services:
  levee:
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    environment:
      LEVEE_NODES: host.docker.internal:8087
      # To guard Riak's HTTP API too, set this and publish port 8098.
      #LEVEE_HTTP_LISTEN: ":8098"
      LEVEE_PROMETHEUS_URL: http://prometheus:9090
      # For nodes on other machines, scrape a node_exporter on each and remove this line.
      LEVEE_PROMETHEUS_INSTANCES: host.docker.internal=node-exporter:9100
      # Coverage plans would otherwise name the container's own address.
      LEVEE_ADVERTISE: ${PUBLISH_IP:-127.0.0.1}:8187
      LEVEE_ADMIN_ADDRESS: 0.0.0.0:8088
      LEVEE_ADMIN_TOKEN: ${LEVEE_ADMIN_TOKEN:?choose a token for the admin port}
    extra_hosts: ["host.docker.internal:host-gateway"]
    ports: ["${PUBLISH_IP:-127.0.0.1}:8187:8087", "127.0.0.1:8088:8088"]
    volumes: ["levee:/var/lib/levee"]
    mem_limit: 1g
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    secrets: [levee_admin_token]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["../prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped

  # A container's /proc/meminfo is its machine's, so this needs no mounts.
  node-exporter:
    image: prom/node-exporter:v1.9.1
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/datasource.yml:/etc/grafana/provisioning/datasources/levee.yml:ro
      - ../grafana/provider.yml:/etc/grafana/provisioning/dashboards/levee.yml:ro
      - ../grafana/dashboard.json:/etc/grafana/dashboards/levee.json:ro
    restart: unless-stopped

secrets:
  levee_admin_token:
    environment: LEVEE_ADMIN_TOKEN

volumes:
  levee:
  prometheus:
