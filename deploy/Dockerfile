# From the repository's root: docker build --file deploy/Dockerfile --tag fauxlet:0.1.0 .
FROM rust:1.95-trixie AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin fauxlet

FROM debian:trixie-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/target/release/fauxlet /usr/local/bin/
USER 65532:65532
EXPOSE 10280
ENTRYPOINT ["fauxlet"]
