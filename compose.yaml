# hub-mcp and PostgreSQL on one machine, behind a proxy on the host. Settings come from .env: see DEPLOY.md.
name: hub-mcp

services:
  hub-mcp:
    build: .
    env_file: .env
    environment:
      # PostgreSQL has no certificate here, and is reached only over this project's own network.
      DATABASE_URL: postgres://hub_mcp:${POSTGRES_PASSWORD:?add it to .env, in letters and digits}@postgres/hub_mcp?sslmode=disable
      BIND_ADDRESS: 0.0.0.0
      PORT: "8080"
      # A proxy on the host reaches the container from the network's gateway.
      TRUSTED_PROXIES: 172.29.80.1
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    # Long enough for a send in flight to end and be recorded.
    stop_grace_period: 150s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: hub_mcp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?add it to .env, in letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image's first-run set-up does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hub_mcp]
      interval: 5s
      retries: 12
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.80.0/24
          gateway: 172.29.80.1

volumes:
  postgres:
