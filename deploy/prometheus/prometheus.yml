# Scrape each web server directly: the proxy does not pass /metrics on.
scrape_configs:
  - job_name: voxtrail
    scrape_interval: 30s
    authorization:
      credentials_file: /etc/prometheus/voxtrail-token
    static_configs:
      - targets: ["127.0.0.1:8000", "127.0.0.1:8001"]

rule_files: [alerts.yml]
