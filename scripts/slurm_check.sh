#!/usr/bin/env bash
# Runs the demo through a one-node Slurm on loopback, with a GPU request, and checks that its
# table equals a local run's. For a scratch Debian machine, as root, after `make install`.
# Given the path of a UDPipe model of English, it then checks a config of questions too.
# ONLY=questions leaves the demo out.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
export PATH=$root/.venv/bin:$PATH
model=${1:+$(realpath -e "$1")}
if [ "${ONLY:-}" = questions ]; then : "${1:?The questions need the path of a UDPipe model}"; fi

# Slurm's job steps read only the default location, so the files must go there.
conf=${SLURM_CONF_DIR:-/etc/slurm}
for file in "$conf/slurm.conf" "$conf/gres.conf"; do
  if [ -e "$file" ] || [ -L "$file" ]; then
    echo "$file exists, and this script never overwrites a Slurm configuration." >&2
    exit 1
  fi
done
if ! command -v slurmctld >/dev/null || ! command -v munged >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq slurm-wlm munge >/dev/null
fi

scratch=$(mktemp -d)
daemons=()
clean_up() {
  for daemon in "${daemons[@]}"; do
    kill "$daemon" 2>/dev/null && wait "$daemon" || true
  done
  rm -f "$conf/slurm.conf" "$conf/gres.conf"
  echo "Results and logs are in $scratch"
}
trap clean_up EXIT
chmod 755 "$scratch"
mkdir -p "$conf" "$scratch"/{state,spool,local,cluster}

echo 'Name=gpu File=/dev/null' >"$conf/gres.conf" # a GPU to schedule, not to compute on
cat >"$conf/slurm.conf" <<CONF
ClusterName=udshape
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$scratch/munge.sock
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=12000 Gres=gpu:1
PartitionName=main Nodes=localhost Default=YES MaxTime=INFINITE State=UP
CONF

start() {
  "$@" >"$scratch/$1.log" 2>&1 &
  daemons=("$!" "${daemons[@]}") # the last to start is the first to stop
  sleep 2
}
mungekey -c -k "$scratch/munge.key"
start munged -F -f --key-file="$scratch/munge.key" --socket="$scratch/munge.sock" \
  --pid-file="$scratch/munged.pid" --seed-file="$scratch/munge.seed"
start slurmctld -D -c
start slurmd -D -N localhost

check_demo() {
  demo=(udshape run results/demo/table2.csv --configfile configs/demo.yaml)
  (cd "$scratch/cluster" && "${demo[@]}" --profile profiles/slurm --cores 2 --config gpu=true)
  (cd "$scratch/local" && CUDA_VISIBLE_DEVICES='' "${demo[@]}" --quiet rules)

  jobs=$(scontrol --oneliner show jobs)
  gpu_jobs=$(grep -c 'gres:gpu' <<<"$jobs")
  cmp "$scratch"/{cluster,local}/results/demo/table2.csv
  echo "The tables are equal. Slurm ran $(wc -l <<<"$jobs") jobs, $gpu_jobs of them with a GPU."
}

cancel_a_running_shard() {
  until compgen -G 'results/logs/parse_shard/*.log' >/dev/null; do sleep 0.1; done
  log=$(basename "$(compgen -G 'results/logs/parse_shard/*.log' | head -n 1)" .log)
  job=$(squeue -h -t RUNNING -o '%i %k' | awk -v shard="${log#*.}" 'index($2, shard) {print $1}')
  scancel "$job"
}

check_questions() {
  texts=$root/examples/texts.csv trees=("$root"/examples/{stories,recipes}.conllu)
  objects='pattern { V -[obj]-> O }'
  mkdir "$scratch/both" && cp "${trees[@]}" "$scratch/both"
  cat >"$scratch/questions.yaml" <<CONFIG
megabytes_per_shard: 0.002
megabytes_per_tree_shard: 0.002
corpora:
  - {name: texts, paths: '$texts', parser: {kind: udpipe, model: '$model'}}
  - {name: stories, paths: '${trees[0]}'}
  - {name: recipes, paths: '${trees[1]}'}
  - {name: both, paths: '$scratch/both'}
questions:
  - {name: objects, task: count, corpora: texts, request: '$objects', by: genre}
  - {name: shards, task: count, corpora: both, request: '$objects', by: file}
  - {name: features, task: profile, corpora: [stories, recipes]}
  - {name: distance, task: compare, corpora: [stories, recipes]}
CONFIG
  ask=(udshape run --configfile "$scratch/questions.yaml")
  on_slurm=("${ask[@]}" --profile profiles/slurm --cores 2)

  cd "$scratch/cluster"
  cancel_a_running_shard &
  daemons=("$!" "${daemons[@]}")
  if "${on_slurm[@]}" --retries 0; then
    echo "The run ended well, so no job was killed." >&2
    exit 1
  fi
  # Stop here if the run failed for another reason.
  scontrol --oneliner show jobs | grep JobState=CANCELLED >/dev/null
  daemons=("${daemons[@]:1}")
  "${on_slurm[@]}"

  cd "$scratch/local"
  "${ask[@]}" --quiet rules
  udshape count "$objects" "$texts" --by genre --parser-model "$model" --csv >objects.csv
  udshape count "$objects" "$scratch/both" --by file --csv >shards.csv
  udshape profile "${trees[@]}" --csv >features.csv
  udshape compare "${trees[@]}" --csv >distance.csv
  for name in objects shards features distance; do
    diff -r "$scratch"/{cluster,local}/results/questions/$name/tables
    cmp "$scratch"/{cluster,local}/results/questions/$name/table.csv
    cmp "$scratch/cluster/results/questions/$name/table.csv" $name.csv
  done
  echo "After a cancelled job, Slurm's answers equal a local run's and the commands'."
}

if [ "${ONLY:-}" != questions ]; then check_demo; fi
if [ -n "$model" ]; then check_questions; fi
