"""The sums behind a stream's metrics, each from its definition, for one window of rows."""

import math

import numpy as np


def class_sums(y, weights, predictions, probabilities, k):
    """The weight that is true, predicted and both, and the losses of the class's own rows."""
    true = predicted = hits = log_loss = squared_error = 0.0
    for label, weight, prediction, row in zip(y, weights, predictions, probabilities, strict=True):
        if prediction == k:
            predicted += weight
        if label == k and prediction >= 0:
            true += weight
            hits += weight * (prediction == k)
            log_loss -= weight * math.log(np.clip(row[k], 2**-52, 1 - 2**-52))
            squared_error += weight * np.sum((row - np.eye(len(row))[k]) ** 2)
    return [true, predicted, hits, log_loss, squared_error]


def rank(probability):
    """Probabilities of one rank count as tied."""
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    logit = math.log(probability) - math.log1p(-probability)
    return round(4094 * logit / (4 + abs(logit)))


def class_auc(y, weights, predictions, probabilities, k):
    """The chance that a row of the class outranks one of another."""
    rows = [(y[i], weights[i], rank(probabilities[i, k])) for i in np.flatnonzero(predictions >= 0)]
    won = pairs = 0.0
    for label, weight, own in rows:
        for other_label, other_weight, other in rows:
            if label == k != other_label:
                pairs += weight * other_weight
                won += weight * other_weight * (0.5 if own == other else own > other)
    return won / pairs if pairs else math.nan
