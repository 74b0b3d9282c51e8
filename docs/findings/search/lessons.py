"""Other readings of "error back-propagation", as lesson rules. The plan says what each is."""

import numpy as np

from evolution import add_outer, dot

THRESHOLD = np.float32(0.3)


def resolve(outputs):
    return np.sign(outputs) * (np.abs(outputs) > THRESHOLD)


def descend(lesson, error, slope):
    blame = dot(error, lesson.output_weights) * slope
    add_outer(lesson.hidden_weights, blame, lesson.inputs, lesson.rate)
    add_outer(lesson.output_weights, error, lesson.hidden, lesson.rate)


def output_only(lesson):
    error = (lesson.targets - lesson.outputs) * (1 - lesson.outputs**2)
    add_outer(lesson.output_weights, error, lesson.hidden, lesson.rate)


def hidden_only(lesson):
    error = (lesson.targets - lesson.outputs) * (1 - lesson.outputs**2)
    blame = dot(error, lesson.output_weights) * (1 - lesson.hidden**2)
    add_outer(lesson.hidden_weights, blame, lesson.inputs, lesson.rate)


def logistic(lesson):
    error = (lesson.targets - lesson.outputs) * lesson.outputs * (1 - lesson.outputs)
    descend(lesson, error, lesson.hidden * (1 - lesson.hidden))


def no_slope(lesson):
    descend(lesson, lesson.targets - lesson.outputs, 1 - lesson.hidden**2)


def resolved_error(lesson):
    error = (lesson.targets - resolve(lesson.outputs)) * (1 - lesson.outputs**2)
    descend(lesson, error, 1 - lesson.hidden**2)


def resolved_slope(lesson):
    own = resolve(lesson.outputs)
    descend(lesson, (lesson.targets - own) * (1 - own**2), 1 - lesson.hidden**2)


def momentum(lesson):
    error = (lesson.targets - lesson.outputs) * (1 - lesson.outputs**2)
    blame = dot(error, lesson.output_weights) * (1 - lesson.hidden**2)
    lesson.memory *= np.float32(0.5)
    add_outer(lesson.output_memory, error, lesson.hidden, lesson.rate)
    add_outer(lesson.hidden_memory, blame, lesson.inputs, lesson.rate)
    lesson.weights += lesson.memory
