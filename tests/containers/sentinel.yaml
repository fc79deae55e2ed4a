# Added to deploy/compose.yaml: a replica and a Sentinel, by which every role finds Redis.
x-watched: &watched
  environment:
    THRICE_REDIS_URL: redis+sentinel://:${REDIS_PASSWORD}@sentinel/main

services:
  replica:
    image: ${REDIS_IMAGE}
    command: >-
      redis-server --replicaof redis 6379 --appendonly yes --repl-diskless-sync-delay 0
      --requirepass ${REDIS_PASSWORD} --masterauth ${REDIS_PASSWORD}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
  sentinel:
    image: ${REDIS_IMAGE}
    command:
      - sh
      - -c
      - |
        echo "sentinel monitor main ${PRIMARY_ADDRESS} 6379 1
        sentinel auth-pass main ${REDIS_PASSWORD}
        sentinel down-after-milliseconds main 3000
        sentinel failover-timeout main 5000" > sentinel.conf
        exec redis-server sentinel.conf --sentinel
  dispatcher: *watched
  worker: *watched
  keeper: *watched
  service: *watched
