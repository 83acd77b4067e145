# Every setting of Levee, at its default. The build puts this file in the jar, as the only source
# of defaults, so edit a copy and use that with: levee serve --config levee.yaml
# A key with no fixed default is commented out, with an example. Delete the lines that you do not
# change, so that you get the defaults of later versions. docs/configuration.md has the syntax.

# ---- Required: the nodes, and either prometheus.url or budget ----

# Each node's protocol buffers port.
#nodes: [riak1:8087, riak2:8087, riak3:8087]

# A fixed headroom per node, for use without Prometheus.
#budget: 600MB

# See docs/prometheus.md.
prometheus:
  #url: http://prometheus:9090
  # node_exporter, node_exporter_old, free_and_cached, free_and_cached_old or cadvisor.
  preset: node_exporter
  # Label matchers for the preset's metrics.
  #matchers: job="node"
  # In place of a preset: PromQL for free bytes, and a scraped metric in it that dates it.
  #query: node_memory_MemAvailable_bytes - 500e6
  #selector: node_memory_MemAvailable_bytes
  # The label that names a node, and its value for nodes where that is not their host.
  label: instance
  #instances:
  #  riak1: 10.0.0.1:9100
  poll_interval: 1s
  timeout: 3s
  # How long a sample stands, whatever becomes of Prometheus. This outlasts one missed 60 s scrape.
  max_age: 150s
  # Sent with every request. Mimir needs this one.
  #headers:
  #  X-Scope-OrgID: rivers
  # A private CA, and a client certificate with its unencrypted PKCS#8 key; all in PEM.
  #ca_file: /etc/levee/prometheus-ca.pem
  #cert_file: /etc/levee/prometheus-client.crt
  #key_file: /etc/levee/prometheus-client.key
  #username: levee
  #password: better-in-a-file-or-a-variable
  #password_file: /etc/levee/prometheus-password
  #bearer_token: better-in-a-file-or-a-variable
  #bearer_token_file: /etc/levee/prometheus-token

# ---- Ports and files ----

# Where clients connect.
listen: :8087
# Where HTTP clients connect. Default: nowhere.
#http_listen: :8098
# The nodes' HTTP port, or their HTTPS port if Riak's security is on.
node_http_port: 8098
# The address put in coverage plans. Default: the one that the client reached.
#advertise: levee.example.com:8087
# Load balancers, which must then send a PROXY protocol header.
#proxy_protocol_from: [10.0.1.0/24]

# The console, /ready, /metrics and the API.
admin:
  address: 127.0.0.1:8088
  # Required for an address off loopback.
  #token: better-in-a-file-or-a-variable
  #token_file: /etc/levee/admin-token

# Keeps row counts and the cost model across restarts.
#state_dir: /var/lib/levee
# Event loops; 0 is one for each core.
threads: 0
# How long requests under way may take to finish after SIGTERM.
stop_wait: 20s

# ---- Verdicts. SIGHUP reloads this part, down to the next heading ----

# enforce, or observe: relay everything, and record what would have been refused.
mode: enforce
# The share of a node's headroom that queries may be predicted to take.
threshold: 0.9
# For a query that is too large to run whole: refuse, or slice it by time and join the replies.
oversized: refuse
# Ask Riak in term-to-binary for protobuf clients, which takes it far less memory.
transcode: on
# Look-ups, probes and queueing together. A query that is being probed may wait up to three
# quarters longer. Some clients resend after 4 s.
max_wait: 2s

# A rule applies if its tables, its clients and its forms all match; leave any out to match all.
# A later rule overrides an earlier one.
#rules:
#  - table: [rivers]
#    client: [10.1.0.0/16]
#    form: [9f3c61d2a47be805] # ids from `levee digests`
#    mode: enforce
#    deny: off              # on refuses every SELECT that matches
#    max_concurrent: 4      # SELECTs at once, for each client
#    threshold: 0.5
#    max_rows: 100_000
#    priority: low          # background, low, normal or high
#    oversized: slice
#    max_wait: 1m
#    max_stall: 5s

# Requests that Levee cannot price: how many of each may run at once. 0 denies them.
scans:
  list_keys: 4
  list_buckets: 4
  map_reduce: 8
  index: 256
  # Bucket folds, and the AAE folds of Riak TS 3.0.
  fold: 8

# ---- Fleets and secured clusters ----

# The Redis or Valkey in which several Levees share reservations. See docs/fleet.md.
ledger:
  #url: redis://redis:6379
  #password: better-in-a-file-or-a-variable
  #password_file: /etc/levee/redis-password
  # For rediss://: a private CA, and a client certificate with its unencrypted PKCS#8 key.
  #ca_file: /etc/levee/redis-ca.pem
  #cert_file: /etc/levee/redis-client.crt
  #key_file: /etc/levee/redis-client.key
  # Levees with the same name are one fleet.
  name: default
  # The fleet's size, until Redis has shown it.
  instances: 3
  # How long the reservations of a Levee outlast its last word to Redis.
  lease: 5s
  timeout: 250ms

# For a cluster with Riak's security on.
security:
  # What clients are shown: a PEM chain, and its unencrypted PKCS#8 key.
  #cert_file: /etc/levee/levee.crt
  #key_file: /etc/levee/levee.key
  # Who signed the nodes' certificates. Default: the JVM's trusted authorities.
  #node_ca_file: /etc/levee/riak-ca.pem
  # The service account, with which Levee describes tables and counts rows.
  #user: levee
  #password: better-in-a-file-or-a-variable
  #password_file: /etc/levee/riak-password
  # Let clients in as a user whom Riak asks for no password from Levee's address.
  allow_trust: off

# ---- Tuning ----

# How long a heavy query is refused after a node was lost under it.
quarantine: 1m

# See docs/admission.md.
admission:
  # Each node's query workers, and the places in its own queue. Match them to riak.conf.
  workers: 3
  waiting_places: 15
  # How many large queries may wait in Levee, and as many small ones.
  queue_length: 1024
  # The longest that a LIMIT or ORDER BY that cannot be sliced may block a node's other queries.
  max_stall: 1s
  # The longest that a query which will never reply keeps its reservation.
  max_hold: 1m
  # While headroom is unknown: small_only, refuse, admit, or assume with assumed_budget.
  unknown_headroom: small_only
  #assumed_budget: 300MB
  small:
    # The highest price of a small query.
    max_size: 32MB
    max_time: 500ms
    # What small queries may hold on a node together. Default: 64MB, or max_size if that is more.
    #allowance: 64MB
    # The headroom that they must leave.
    floor: 32MB
  linger:
    # The part of a finished query's price that stays charged, and how long it takes to fade.
    fraction: 0.05
    time: 10s
    # The part of its vnodes' share that their workers keep. See docs/admission.md.
    retained: 0.5

# Row counts and probes.
rows:
  # Their heap. Default: 256MB, or a quarter of the heap if that is less.
  #memory: 256MB
  # Whether every write passes through this one Levee. A count then bounds a query without a probe.
  trust_counts: off
  # The starting estimate for a series that has not been counted. On Riak TS 3.0, where bounds are
  # presumed, a rate above 1 also keeps slices of uncounted ranges narrow enough for such a burst.
  plausible_per_second: 1
  #plausible_per_second_by_table:
  #  vibration: 1000
  # How long a count is relied on.
  max_age: 1d
  # The fastest that a node is taken to pass over rows of 12 columns or more, until Levee finds
  # that it is faster. Narrower rows are taken to be up to 3.5 times as fast.
  scan_rows_per_second: 2_500_000

slicing:
  # The most node memory that one slice is planned to take.
  slice_size: 64MB
  # The pause after a slice while memory is short, as a multiple of the time that it took.
  rest: 0.25
  # For a whole sliced query, probes and waiting included.
  deadline: 10m
  max_queries: 4
  # The heap for one query's groups or sorted rows.
  merge_memory: 32MB

# Where large transcoded, sliced and shared replies wait to be sent.
spool:
  # Default: `spool` in state_dir, or without that the system's temporary directory.
  #dir: /var/cache/levee
  # For all replies, and for one.
  quota: 2GB
  max_result: 1GB
  # How long a client may take to read one.
  send_timeout: 20m

# Connections to nodes.
upstream:
  connect_timeout: 2s
  ping_interval: 1s
  ping_timeout: 4s
  # How long a node that answers pings may stay silent on a request.
  reply_timeout: 10m
  # How long a request waits for any node to be healthy.
  outage_wait: 2s
  # How long a node that was down takes to get its full share of new clients.
  ease_in: 10s

limits:
  connections: 20_000
  # One request, and what a compressed query may inflate to.
  frame_size: 64MB
  inflated_size: 4MB
  # One client's requests that are read ahead.
  pipelined: 128
  # All large requests together; at most a third of the JVM's direct memory.
  buffered_size: 256MB
  # How long a client may take to finish a request, and may leave a reply unread.
  frame_time: 1m
  unread_time: 2m
  # One statement. Nesting can be at most 400, and terms at most 3000.
  sql_size: 1MiB
  sql_nesting: 256
  sql_terms: 2000
  # The widest range of a query. This is the highest max_quanta_span that Riak can be given.
  quanta: 10_000
