# The token: thrice tokens create --all-projects --scope read --name prometheus > thrice-token
rule_files: [alerts.yml]
scrape_configs:
  - job_name: thrice
    scrape_interval: 15s
    authorization: { credentials_file: thrice-token }
    static_configs:
      - targets: ["localhost:7333"]
