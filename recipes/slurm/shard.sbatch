#!/bin/sh
#SBATCH --job-name=pourjudge
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=2:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# One task of the array. A task that is requeued resumes from its folder.
set -eu

shards=$1
parts=$2
shift 2
status=0
pourjudge "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$parts/$SLURM_ARRAY_TASK_ID" \
    --jobs "$SLURM_CPUS_PER_TASK" || status=$?
# 1 is a finding about the submissions, and not a failure of the task.
[ "$status" -le 1 ] || exit "$status"
