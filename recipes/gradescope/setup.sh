#!/bin/bash
# Gradescope runs this once, to build the image. Install the languages that your course allows.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends gcc g++ python3 default-jdk-headless
chmod +x "$(dirname "$0")/pourjudge"
