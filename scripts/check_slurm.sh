#!/bin/bash
# Run a sweep through a real one-node Slurm, cancel a job midway, resume, and compare with a local
# run. Needs root, `make test`'s environment, and Debian's slurmctld, slurmd, slurm-client, munge
# and iproute2. The daemons live in their own network and process namespaces, and end with them.
set -euo pipefail
if [ $$ != 1 ]; then
    exec unshare --net --pid --fork --mount-proc --kill-child "$0"
fi
PATH="$(cd "$(dirname "$0")/.." && pwd)/.venv/bin:$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
mkdir state spool

ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves nothing with 127.0.0.1 alone
mungekey --create --keyfile munge.key
munged --force --key-file "$work/munge.key" --socket "$work/munge" --pid-file "$work/munge.pid" \
    --log-file "$work/munge.log" --seed-file "$work/munge.seed"

export SLURM_CONF="$work/slurm.conf"
node=$(hostname -s)
cat >"$SLURM_CONF" <<CONF
ClusterName=check
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
KillWait=1
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=8192
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
slurmctld
slurmd

wait_until() {
    for _ in $(seq 3000); do
        if eval "$1"; then return; fi
        sleep 0.1
    done
    echo "Timed out: $1" >&2
    exit 1
}
sweep=(crossstudy run -m 'method=[meta_ktsp,mega_rf]' data.effect=0.8,1 replicates=16
    first_replicate=0,16)

wait_until 'sinfo --noheader | grep -q idle'
"${sweep[@]}" hydra/launcher=slurm out=cluster &
parent=$!
wait_until '[ -d cluster/predictions/fits ]'
scancel "$(squeue --noheader --states=running --format=%i | tail -n 1)"
wait_until '[ -z "$(squeue --noheader)" ]'
kill -KILL $parent 2>/dev/null || true # without accounting it would wait for the lost job

status=0
crossstudy report cluster || status=$?
[ $status = 1 ]
grep -q '^missing,' cluster/tables/gaps.csv

"${sweep[@]}" hydra/launcher=slurm out=cluster hydra.sweeper.max_batch_size=3 \
    'hydra.launcher.name=${name}'
[ "$(scontrol show jobs | grep -c JobName=crossover)" = 4 ]
"${sweep[@]}" out=local
python - <<'PYTHON'
import pandas as pd

both = [pd.read_csv(f"{out}/results.csv").drop(columns="fit_seconds") for out in ("cluster", "local")]
pd.testing.assert_frame_equal(*both, check_exact=True)
print(f"Slurm, cancelled and resumed, gave the local run's {len(both[0])} rows.")
PYTHON
