"""Steps taken as an animat takes them: attractions for the move, then wishes for the hands.

An action is the network's 67 resolved outputs, each plus one.
"""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, inlined, kernel
from rc_gym.kernels.landscape.steering import steer
from rc_gym.kernels.world.games import IN_PLAY, conclude, move_body, move_hands
from rc_gym.kernels.world.rules import KINDS, PLAYING
from rc_gym.kernels.world.senses import OUTPUTS, hands_to_use

MINUS, PLUS, CHOICES = 0, 2, 3


@kernel
def step_seats(
    games: Array, boards: Array, objects: Array, trails: Array, actions: Array, landscapes: Array
) -> None:
    """Take the next half of a step in each game that is not over."""
    for index in range(len(games)):
        game, cells, action = games[index], boards[index, IN_PLAY], actions[index]
        if game.over:
            continue
        if game.hands_next:
            pick_up = int(np.int64(_mask(action, KINDS, OUTPUTS, PLUS)))
            put_down = int(np.int64(_mask(action, KINDS, OUTPUTS, MINUS)))
            hands = hands_to_use(game.body, pick_up, put_down)
            outcome = move_hands(game, cells, objects[index], hands)
        else:
            attract, repel = _mask(action, 0, KINDS, PLUS), _mask(action, 0, KINDS, MINUS)
            move = steer(landscapes[0], cells, game.body, attract, repel)
            outcome = move_body(game, cells, trails[index], move)
        game.hands_next = outcome == PLAYING and not game.hands_next
        conclude(game, boards[index], objects[index], outcome)


@inlined
def _mask(action: Array, start: int, stop: int, choice: int) -> np.uint64:
    mask = np.uint64(0)
    for bit in range(stop - start):
        mask |= np.uint64(action[start + bit] == choice) << np.uint64(bit)
    return mask
