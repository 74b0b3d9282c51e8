"""A slow, plain reading of the model, which shares no code with the kernels."""

import math
from dataclasses import dataclass, field

import numpy as np

RESOURCE, STONE, WATER, TRAP, A, B = 1, 2, 4, 8, 16, 32
LETTERS = {".": 0, "@": 0, "R": RESOURCE, "S": STONE, "W": WATER, "T": TRAP, "A": A, "B": B}
SCALE = np.float32(2.0**100)


def layers(weights, hidden=4):
    """Views of the two matrices and of their biases, which are zero if the weights end sooner."""
    first, second, *biases = np.split(weights, np.cumsum([10 * hidden, 67 * hidden, hidden]))
    if not biases[0].size:
        biases = np.zeros(hidden), np.zeros(67)
    return first.reshape(hidden, 10), second.reshape(67, hidden), *biases


def inputs_for(cell, carried):
    holds = [bool(cell & bit) for bit in (RESOURCE, STONE, WATER, TRAP, A, B)]
    return np.array([cell == 0, *holds, *(item in carried for item in (STONE, A, B))], float)


def situation_inputs(situation):
    carried = {item for bit, item in enumerate((STONE, A, B)) if situation >> 6 + bit & 1}
    return inputs_for(situation & 63, carried)


def forward(weights, inputs, hidden=4):
    first, second, first_biases, second_biases = layers(np.asarray(weights, float), hidden)
    return np.tanh(second @ np.tanh(first @ inputs + first_biases) + second_biases)


def resolve(outputs):
    return (outputs > 0.3).astype(int) - (outputs < -0.3)


def landscape(cells, wishes, iota):
    drive = np.where(cells == 0, 0, wishes[cells]).astype(np.float32) * np.float32(iota) * SCALE
    x = np.zeros_like(drive)
    p = np.zeros(np.add(cells.shape, 2), np.float32)
    for _ in range(math.ceil(2.5 * max(cells.shape))):
        p[1:-1, 1:-1] = np.maximum(x, 0)
        sides = p[:, :-2] + p[:, 2:]
        rows = sides + p[:, 1:-1]
        around = (rows[:-2] + rows[2:]) + sides[1:-1]
        x = np.where(drive < 0, drive, np.minimum(drive + around * np.float32(0.125), 15 * SCALE))
    return x


def climb(heights, x, y):
    best = x, y
    for to_x in (x - 1, x, x + 1):
        for to_y in (y - 1, y, y + 1):
            inside = 0 <= to_x < heights.shape[1] and 0 <= to_y < heights.shape[0]
            if inside and heights[to_y, to_x] > heights[best[1], best[0]]:
                best = to_x, to_y
    return best


@dataclass
class Episode:
    outcome: str = "timeout"
    path: list = field(default_factory=list)
    lessons: list = field(default_factory=list)


def play(weights, rows, iota=15, put_down="anywhere", steps=100, hidden=4, roam=None):
    """`roam`, if given, takes the cells, x, y and the steps left to a stuck animat's next cell."""
    cells = np.array([[LETTERS[letter] for letter in row] for row in rows])
    y, x = divmod("".join(rows).index("@"), len(rows[0]))
    carried, episode, seen = set(), Episode(), {}
    for step in range(steps):
        inputs = inputs_for(cells[y, x], carried)
        key = cells.tobytes(), inputs.tobytes()
        if key not in seen:
            seen[key] = landscape(cells, resolve(forward(weights, inputs, hidden)), iota)
        target = climb(seen[key], x, y)
        if roam and target == (x, y):
            target = roam(cells, x, y, steps - step)
        if target != (x, y):
            x, y = target
            episode.path.append([x, y])
        if cells[y, x] & (RESOURCE | TRAP):
            episode.lessons.append(inputs)
            episode.outcome = "resource" if cells[y, x] & RESOURCE else "trap"
            break

        inputs = inputs_for(cells[y, x], carried)
        episode.lessons.append(inputs)
        allowed = put_down == "anywhere" or cells[y, x] & WATER
        for item, wish in zip(
            (STONE, A, B), resolve(forward(weights, inputs, hidden))[64:], strict=True
        ):
            lying = cells[y, x] & item
            if wish > 0 and lying and item not in carried:
                carried.add(item)
                cells[y, x] -= item
            elif wish < 0 and not lying and item in carried and allowed:
                carried.remove(item)
                cells[y, x] += item
        if all(cells[y, x] & item for item in (WATER, A, B)):
            episode.outcome = "raft"
            break
        if cells[y, x] & WATER and cells[y, x] & STONE:
            cells[y, x] -= WATER + STONE
        if cells[y, x] & WATER:
            episode.outcome = "water"
            break
    return episode


def learn(weights, teacher, lessons, config):
    weights = np.array(weights, float)
    first, second, first_biases, second_biases = layers(weights, config.hidden)
    rate = config.learning_rate / (67 if config.loss == "mean" else 1)
    for inputs in lessons:
        target = forward(teacher, inputs, config.hidden)
        target = resolve(target) if config.target == "resolved" else target
        for _ in range(config.passes):
            h = np.tanh(first @ inputs + first_biases)
            y = np.tanh(second @ h + second_biases)
            error = (target - y) * (1 - y**2)
            blame = (second.T @ error) * (1 - h**2)
            first += rate * np.outer(blame, inputs)
            second += rate * np.outer(error, h)
            if config.biases:
                first_biases += rate * blame
                second_biases += rate * error
            if config.clip_learned:
                np.clip(weights, -1, 1, out=weights)
    return weights
