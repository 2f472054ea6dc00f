"""A network with one hidden layer, run with NumPy."""

from typing import NamedTuple

import numpy as np

from tuum.selection.features import Features
from tuum.text.terms import Reals


class Network(NamedTuple):
    hidden_weights: Features  # [features, hidden]
    hidden_biases: Features
    output_weights: Features

    def hidden(self, features: Features) -> Features:
        values: Features = features @ self.hidden_weights
        values += self.hidden_biases
        np.maximum(values, 0, out=values)
        return values

    def scores(self, features: Features) -> Reals:
        """Positive, with a mean of 1: how many times likelier than average to be in a summary."""
        logits = (self.hidden(features) @ self.output_weights).astype(np.float64)
        scores: Reals = np.exp(np.maximum(logits - logits.max(initial=-np.inf), -30))
        return scores * (len(scores) / max(scores.sum(), 1))
