"""The user's rules, and which run gets which.

Rules come only from a flag or a keyword. A file of settings picks among them by name, and a run
knows its own by their digests, so no stored file ever runs as code.
"""

from collections.abc import Sequence
from typing import Any

from evolution.lesson_rules import LessonRule
from evolution.population import RuleSource
from evolution.study.store.run_settings import RunSettings
from evolution.teacher_rules import TeacherRule
from evolution.user_rules import UserRule
from rc_gym.errors import InputError
from rc_gym.storage.files import Table

BUILT_IN = "built-in"
KINDS: dict[str, type[UserRule]] = {"teacher_rule": TeacherRule, "lesson_rule": LessonRule}

GivenRules = RuleSource | Sequence[RuleSource | None] | None


class Rules:
    """For each option in `KINDS`, a rule or several. `None` among several is the built-in one."""

    def __init__(self, **given: GivenRules) -> None:
        self.named: dict[str, dict[str, UserRule | None]] = {option: {} for option in KINDS}
        for option, rules in given.items():
            listed: Any = (
                rules if isinstance(rules, list | tuple) else [rules] * (rules is not None)
            )
            for each in listed:
                rule = None if each is None or each == BUILT_IN else KINDS[option].of(each)
                name = stem = (rule.name or rule.function) if rule else BUILT_IN
                copies = 1
                while name in self.named[option]:  # as closures of one function are
                    name = f"{stem}-{(copies := copies + 1)}"
                self.named[option][name] = rule

    def of_run(self, settings: RunSettings) -> dict[str, Any]:
        """The rules that a run has, as keywords of `Population`. One not given is refused."""
        rules = {}
        for option in KINDS:
            if digest := getattr(settings, f"{option}_digest"):
                if not (rule := self._with_digest(option, digest)):
                    raise self._lacking(option)
                rules[option] = rule
        return rules

    def chosen(self, settings: RunSettings) -> Table:
        """The name and digest of each rule that some settings get."""
        uses = {
            "teacher_rule": "custom" in settings.teacher_shares,
            "lesson_rule": bool(settings.teacher_shares),
        }
        table: Table = {}
        for option, named in self.named.items():
            name, digest = getattr(settings, option), getattr(settings, f"{option}_digest")
            rule = self._with_digest(option, digest)
            if uses[option] and not rule and name != BUILT_IN:
                if name in named:
                    rule = named[name]
                elif named and (digest or not name):
                    name, rule = next(iter(named.items()))
                elif digest or name:
                    raise self._lacking(option, name)
            if option == "teacher_rule" and uses[option] and not rule:
                raise InputError(
                    "the strategy names custom, so name your rule's file with --teacher-rule"
                )
            rule = rule if uses[option] else None
            table |= {option: name if rule else "", f"{option}_digest": rule.digest if rule else ""}
        return table

    def check_used(self, everywhere: Sequence[RunSettings]) -> None:
        for option, named in self.named.items():
            used = {getattr(settings, f"{option}_digest") for settings in everywhere}
            for name, rule in named.items():
                if rule and rule.digest not in used:
                    cause = f"no population has a use for {name}"
                    if option == "teacher_rule" and not any(used):
                        cause = "no strategy names custom"
                    raise InputError(f"{_flag(option)} is given, but {cause}")

    def _with_digest(self, option: str, digest: str) -> UserRule | None:
        rules = self.named[option].values()
        return next((rule for rule in rules if rule and rule.digest == digest), None)

    def _lacking(self, option: str, name: str = "") -> InputError:
        which = " ".join([KINDS[option].KIND, *[name] * bool(name)])
        return InputError(
            f"these settings have the {which}, so name its file with {_flag(option)}; "
            f"a run keeps a copy as {option}.py"
        )


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")
