#!/bin/sh
# Makes the results of ../rl.md, in about half an hour of one core. Run it again to go on.
set -eu

three_seeds() {
    name=$1
    shift
    for seed in 1 2 3; do
        rcplus train "$@" --steps 5000000 --seed $seed --out "runs/$name-$seed"
    done
}

three_seeds ppo
three_seeds a2c --algorithm a2c
three_seeds dqn --algorithm dqn
three_seeds animat-seat --env RCPlus-Animat-v0
three_seeds input-novelty --input-novelty 0.3
three_seeds novelty --input-novelty 1 --position-novelty 0.2
three_seeds progress --reward progress
rcplus study --strategies best-parent --populations 3 --tournaments 1000000 --out runs/evolution \
    --loss mean --target raw --no-clip-learned --transcription continuous --put-down anywhere --iota 15

rcplus compare runs/ppo-? runs/a2c-? runs/dqn-? runs/animat-seat-? runs/input-novelty-? \
    runs/novelty-? runs/progress-? runs/evolution expert bridge-expert random --out "$(dirname "$0")"
rcplus compare runs/progress-1:greedy runs/progress-2:greedy runs/progress-3:greedy --out runs/greedy
