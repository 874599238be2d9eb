# The coordinator serves its own metrics and the workers'. Its HTTP port is on loopback, so scrape
# it from the same host.
scrape_configs:
  - job_name: px
    static_configs:
      - targets: ['127.0.0.1:5452']
