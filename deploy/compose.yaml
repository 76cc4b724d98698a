# One machine's whole installation; see docs/deployment.md. Run ./configure first.
name: voxtrail

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local
    options: { max-size: 20m, max-file: "10" }

x-voxtrail: &voxtrail
  <<: *service
  image: voxtrail:local
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  networks: [data, outside]
  volumes: [home:/var/lib/voxtrail, models:/var/cache/voxtrail, /tmp]
  secrets: [secret_key, database_url, broker_url, email_url, storage_url, metrics_token]
  environment:
    VOXTRAIL_URL: https://${SITE:?Run ./configure first}
    VOXTRAIL_SECRET_KEY_FILE: /run/secrets/secret_key
    VOXTRAIL_DATABASE_URL_FILE: /run/secrets/database_url
    VOXTRAIL_BROKER_URL_FILE: /run/secrets/broker_url
    VOXTRAIL_EMAIL_URL_FILE: /run/secrets/email_url
    VOXTRAIL_STORAGE_URL_FILE: /run/secrets/storage_url
    VOXTRAIL_METRICS_TOKEN_FILE: /run/secrets/metrics_token
    VOXTRAIL_HEARTBEAT_PATH: /tmp/heartbeat
    HF_HUB_OFFLINE: ${HF_HUB_OFFLINE:-1}
  env_file: [.env]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }

x-web: &web
  <<: *voxtrail
  command: [run, web, "--bind=0.0.0.0:8000"]
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
    interval: 15s
    timeout: 10s
    start_period: 60s

x-worker: &worker
  <<: *voxtrail
  # A job that takes longer is cut short, and falls due again.
  stop_grace_period: 60s
  healthcheck:
    test: [CMD-SHELL, "find $$VOXTRAIL_HEARTBEAT_PATH -mmin -1 | grep -q ."]
    interval: 30s
    start_period: 60s

services:
  proxy:
    <<: *service
    image: caddy:2.11
    read_only: true
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    networks: [outside]
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - ./tls:/etc/caddy/tls:ro
      - certificates:/data
    tmpfs: [/config, /tmp]
    environment:
      SITE: ${SITE}
      TLS: ${TLS:?Run ./configure first}
      WEB: web:8000
      ALEXA: alexa:8000 web:8000
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
    cpu_shares: 4096

  alexa:
    <<: *web
    cpu_shares: 4096

  web:
    <<: *web

  quick:
    <<: *worker
    command: [run, worker, quick]

  # `nice` counts only within a container, so these two also get the least share of a busy machine.
  speech:
    <<: *worker
    command: [run, worker, speech]
    cpu_shares: 2
    oom_score_adj: 500

  bulk:
    <<: *worker
    command: [run, worker, bulk]
    # It makes the backups, and copies each erasure to them at once.
    volumes:
      - home:/var/lib/voxtrail
      - models:/var/cache/voxtrail
      - /tmp
      - ${BACKUPS:-backups}:/var/backups/voxtrail
    cpu_shares: 2
    oom_score_adj: 500

  scheduler:
    <<: *worker
    command: [run, scheduler]

  migrate:
    <<: *voxtrail
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    <<: *service
    image: postgres:17
    networks: [data]
    volumes: [database:/var/lib/postgresql/data]
    secrets: [postgres_password]
    environment:
      POSTGRES_USER: voxtrail
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres_password
      POSTGRES_INITDB_ARGS: --data-checksums
    # By default it would log the values of a statement that fails.
    command:
      - postgres
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
      - --max_connections=200
    shm_size: 256m
    healthcheck:
      # Over TCP, on which it does not listen until it has set itself up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=voxtrail]
      interval: 5s
      start_period: 60s
    stop_grace_period: 60s
    cpu_shares: 4096

  # It keeps nothing on disk: a message only wakes a worker, and the database knows what is owed.
  redis:
    <<: *service
    image: redis:7
    user: redis
    read_only: true
    cap_drop: [ALL]
    networks: [data]
    secrets: [redis_conf]
    command: [redis-server, /run/secrets/redis_conf, --save, ""]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q NOAUTH"]

networks:
  outside:
  data: { internal: true }

volumes:
  home:
  models:
  database:
  certificates:
  backups:

secrets:
  secret_key: { file: secrets/secret_key }
  database_url: { file: secrets/database_url }
  broker_url: { file: secrets/broker_url }
  email_url: { file: secrets/email_url }
  storage_url: { file: secrets/storage_url }
  metrics_token: { file: secrets/metrics_token }
  postgres_password: { file: secrets/postgres_password }
  redis_conf: { file: secrets/redis_conf }
