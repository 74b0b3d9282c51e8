from . import variety as variety
from .agents import load_agent as load_agent
from .analysis import statistics as statistics
from .analysis import tables as tables
from .analysis.curves import plot_run as plot_run
from .analysis.groups import gather as gather
from .analysis.report import write_report as write_report
from .animat import Animat as Animat
from .champion import choose_champion as choose_champion
from .comparison import Comparison as Comparison
from .comparison import compare as compare
from .config import Config as Config
from .lesson_rules import LessonRule as LessonRule
from .lesson_rules import add_outer as add_outer
from .lesson_rules import dot as dot
from .population import Population as Population
from .study import evolve as evolve
from .study import load_population as load_population
from .study import run_study as run_study
from .study.reading import read_study as read_study
from .teacher_rules import NO_TEACHER as NO_TEACHER
from .teacher_rules import TeacherRule as TeacherRule
from .tracing.findings import Trace as Trace
from .tracing.tracing import trace as trace
from .user_rules import random_below as random_below
from .user_rules import random_uniform as random_uniform

__version__: str
