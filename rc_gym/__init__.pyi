from .agent import Agent as Agent
from .background import Background as Background
from .baselines.animat_policy import AnimatSeatPolicy as AnimatSeatPolicy
from .baselines.checkpoints import load_model as load_model
from .baselines.experts import BridgeExpert as BridgeExpert
from .baselines.experts import RaftExpert as RaftExpert
from .baselines.experts import RandomAgent as RandomAgent
from .baselines.novelty import VectorNoveltyBonus as VectorNoveltyBonus
from .baselines.sb3_agent import SB3Agent as SB3Agent
from .baselines.training import train as train
from .baselines.vec_env import RCPlusVecEnv as RCPlusVecEnv
from .envs.ids import task_of as task_of
from .errors import InputError as InputError
from .evaluation import Evaluation as Evaluation
from .evaluation import evaluate as evaluate
from .kernels.world.rules import OUTCOMES as OUTCOMES
from .playing import play as play
from .task import Task as Task
from .watching import watch as watch
from .wrappers import MapCurriculum as MapCurriculum
from .wrappers import NumericInfo as NumericInfo
from .wrappers import ProgressReward as ProgressReward
from .wrappers import VectorMapCurriculum as VectorMapCurriculum
from .wrappers import VectorProgressReward as VectorProgressReward

__version__: str
