# The coordinator serves its own metrics and the workers'. To scrape it from another host, set
# http_listen_addresses in its configuration.
scrape_configs:
  - job_name: px
    static_configs:
      - targets: ['127.0.0.1:5452']
