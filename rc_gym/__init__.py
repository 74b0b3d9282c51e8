"""The RC+ river-crossing task. Importing this package registers its Gymnasium environments."""

from typing import Any

import gymnasium
import lazy_loader

__version__ = "0.2.0.dev0"

# The public names are listed in `__init__.pyi`, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _register(name: str, env: str, vector_env: str, **settings: Any) -> None:
    # The envs check their own actions and order of calls, for far less than the wrappers cost.
    gymnasium.register(
        name,
        entry_point=env,
        vector_entry_point=vector_env,
        order_enforce=False,
        disable_env_checker=True,
        kwargs=settings,
    )


_DIRECT = "rc_gym.envs.env:RCPlusEnv", "rc_gym.envs.vector:RCPlusVectorEnv"

_register("RCPlus-v0", *_DIRECT)
for _map in range(1, 6):
    _register(f"RCPlus-Map{_map}-v0", *_DIRECT, maps=(_map,))
_register("RC-v0", *_DIRECT, maps=(1, 2, 3, 4), raft_parts=False)
for _size, _steps in (32, 64), (64, 120), (128, 240):
    _register(
        f"RCPlus-Hard{_size}-v0",
        *_DIRECT,
        size=_size,
        river_step=_size * 3 // 16,
        traps=_size**2 // 32,
        stones=_size**2 // 8,
        stones_per_width=0,
        steps=_steps,
    )
_register(
    "RCPlus-Animat-v0", "rc_gym.envs.animat_env:AnimatEnv", "rc_gym.envs.animat_env:AnimatVectorEnv"
)
