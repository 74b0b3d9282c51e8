from evolution.teacher_rules import random_below


def choose_teacher(birth):
    return birth.mate if random_below(birth, 2) else birth.winner
