#!/bin/sh
#SBATCH --job-name=pourjudge-merge
#SBATCH --mem=2G
#SBATCH --time=0:30:00
# Joins the parts into what one machine would have written.
set -eu

shards=$1
parts=$2
out=$3
set --
for shard in $(seq "$shards"); do
    set -- "$@" "$parts/$shard"
done
exec pourjudge merge "$@" --out "$out"
