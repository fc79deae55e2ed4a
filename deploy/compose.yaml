# Needs REDIS_PASSWORD and QDRANT_API_KEY, of letters and digits, as in deploy/.env.
name: thrice

x-role: &role
  image: thrice:0.1.0
  pull_policy: never
  environment: &settings
    THRICE_REDIS_URL: redis://:${REDIS_PASSWORD:?choose a password for Redis}@redis:6379
  depends_on:
    redis: { condition: service_healthy }
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s

services:
  redis:
    image: redis:8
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
    image: qdrant/qdrant:v1.19.0
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?choose a key for Qdrant}
      QDRANT__TELEMETRY_DISABLED: "true"
    ports: ["127.0.0.1:6333:6333"]
    volumes: ["qdrant:/qdrant/storage"]
    restart: unless-stopped

  dispatcher:
    <<: *role
    command: [dispatcher]

  worker:
    <<: *role
    command: [worker]
    scale: 2

  # Exactly one. It waits for Qdrant by itself, and counting does not wait for it.
  keeper:
    <<: *role
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [keeper]
    environment:
      <<: *settings
      THRICE_QDRANT_URL: http://qdrant:6333
      THRICE_QDRANT_API_KEY: ${QDRANT_API_KEY}
    volumes: ["keeper:/data"]

  # It speaks plain HTTP. Put a proxy with TLS in front before other machines use it.
  service:
    <<: *role
    command: [serve]
    environment:
      <<: *settings
      THRICE_HOST: 0.0.0.0
      THRICE_PORT: "7333"
    ports: ["127.0.0.1:7333:7333"]

volumes:
  redis:
  qdrant:
  keeper:
