"""The RC+ river-crossing task. Importing this package registers its Gymnasium environments."""

from typing import Any

import gymnasium
import lazy_loader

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
_register(
    "RCPlus-Animat-v0", "rc_gym.envs.animat_env:AnimatEnv", "rc_gym.envs.animat_env:AnimatVectorEnv"
)
