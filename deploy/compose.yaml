# Needs REDIS_PASSWORD and QDRANT_API_KEY, of letters and digits, as in deploy/.env.
name: thrice

x-role: &role
  image: ${THRICE_IMAGE:-thrice:0.1.0}
  pull_policy: never
  environment: &settings
    THRICE_REDIS_URL: redis://:${REDIS_PASSWORD:?choose a password for Redis}@redis:6379
    THRICE_QDRANT_URL: http://qdrant:6333
    THRICE_QDRANT_API_KEY: ${QDRANT_API_KEY:?choose a key for Qdrant}
  depends_on:
    redis: { condition: service_healthy }
  init: true
  mem_limit: 1g
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s

services:
  redis:
    image: ${REDIS_IMAGE:-redis:8}
    mem_limit: 4g # rewriting the append-only file forks
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory
      - 2gb
      - --maxmemory-policy
      - noeviction
      - --set-max-intset-entries
      - "8192"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      retries: 60
    volumes: ["redis:/data"]
    restart: unless-stopped

  qdrant:
    image: ${QDRANT_IMAGE:-qdrant/qdrant:v1.18.3}
    mem_limit: 2g
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY}
      QDRANT__TELEMETRY_DISABLED: "true"
    ports: ["127.0.0.1:${QDRANT_PORT:-6333}:6333"]
    volumes: ["qdrant:/qdrant/storage"]
    restart: unless-stopped

  dispatcher:
    <<: *role
    command: [dispatcher]
    mem_limit: 256m

  worker:
    <<: *role
    command: [worker]
    scale: 2

  # Exactly one. It waits for Qdrant by itself, and counting does not wait for it.
  keeper:
    <<: *role
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE_IMAGE: ${BASE_IMAGE:-python:3.11-slim}
    command: [keeper]
    mem_limit: 2g
    environment:
      <<: *settings
      THRICE_KEEP_DAYS: "${THRICE_KEEP_DAYS:-}"
      THRICE_KEEP_MB: "${THRICE_KEEP_MB:-}"
    volumes: ["keeper:/data"]

  # It speaks plain HTTP. Put a proxy with TLS in front before other machines use it.
  service:
    <<: *role
    command: [serve]
    environment:
      <<: *settings
      THRICE_HOST: 0.0.0.0
      THRICE_PORT: "7333"
    ports: ["127.0.0.1:${SERVICE_PORT:-7333}:7333"]

volumes:
  redis:
  qdrant:
  keeper:
