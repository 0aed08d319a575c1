FROM rust:1.95-trixie AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock build.rs ./
COPY migrations migrations
COPY templates templates
COPY src src
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/build/target \
    cargo build --release --locked --bin hub-mcp \
    && mkdir -p /out/data \
    && cp target/release/hub-mcp /out/

# glibc and the system's TLS roots, with no shell.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /out/hub-mcp /usr/local/bin/hub-mcp
# A new named volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
# There is no VOLUME line: an anonymous volume would pass this check, and still be left behind by a redeploy.
ENV REQUIRE_DATABASE_MOUNT=true
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s CMD ["/usr/local/bin/hub-mcp", "healthcheck"]
ENTRYPOINT ["/usr/local/bin/hub-mcp"]
CMD ["serve"]
