# pourjudge with C, C++, Python and Java. It needs no privileges and no flags:
#
#   docker build -t pourjudge .
#   docker run --rm -v "$PWD:/work" --user "$(id -u)" pourjudge run pots solution.cpp

FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
# For more languages, add golang-go, nodejs, pypy3 or rustc with --build-arg.
ARG TOOLCHAINS="gcc g++ libc6-dev python3 default-jdk-headless"
RUN apt-get update \
    && apt-get install -y --no-install-recommends tzdata $TOOLCHAINS \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home judge
COPY --from=build /usr/local/bin/pourjudge /usr/local/bin/pourjudge
USER judge
WORKDIR /work
ENTRYPOINT ["pourjudge"]
CMD ["--help"]
