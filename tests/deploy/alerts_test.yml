rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - name: two web servers are up, and the speech worker dies after five minutes
    interval: 1m
    input_series:
      - { series: 'voxtrail_database_up{instance="a"}', values: 1x20 }
      - { series: 'voxtrail_database_up{instance="b"}', values: 0x20 }
      - { series: 'voxtrail_processes{instance="a",role="speech"}', values: 1x5 0x15 }
      - { series: 'voxtrail_processes{instance="a",role="quick"}', values: 1x20 }
      - { series: 'voxtrail_requests_total{instance="a",area="go",status="5xx"}', values: 0x5 1x15 }
    promql_expr_test:
      - expr: count(ALERTS)
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname, role, area) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="VoxtrailProcessMissing",role="speech"}', value: 1 }
          - { labels: '{alertname="VoxtrailRequestsFail",area="go"}', value: 1 }

  - name: nothing answers a scrape
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples: [{ labels: '{alertname="VoxtrailDown"}', value: 1 }]
