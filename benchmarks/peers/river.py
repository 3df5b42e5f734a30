"""river's bagging of naive Bayes, as shipped and with its slowest line replaced."""

import math
from importlib.util import find_spec


def lacks():
    """Say what the machine lacks to run river, or return None."""
    return None if find_spec("river") else "needs river: pip install river"


def bagging(n_members, *, scipy):
    """Return a new ensemble. Without `scipy`, members normalize in plain Python, not logsumexp."""
    from river.ensemble import BaggingClassifier
    from river.naive_bayes import GaussianNB

    class PlainGaussianNB(GaussianNB):
        def predict_proba_one(self, x):
            scores = self.joint_log_likelihood(x)
            top = max(scores.values(), default=0)
            odds = {label: math.exp(score - top) for label, score in scores.items()}
            total = sum(odds.values())
            return {label: value / total for label, value in odds.items()}

    return BaggingClassifier(GaussianNB() if scipy else PlainGaussianNB(), n_members, seed=0)


def logistic_regression():
    """Return a new logistic regression, on one-hot categories and scaled numbers."""
    from river import compose, linear_model, preprocessing

    text = compose.SelectType(str) | preprocessing.OneHotEncoder()
    numbers = compose.SelectType(float) | preprocessing.StandardScaler()
    return (text + numbers) | linear_model.LogisticRegression()


def forest():
    """Return a new adaptive random forest, with river's defaults."""
    from river.forest import ARFClassifier

    return ARFClassifier(seed=0)


def chances(model, rows, labels):
    """Test, then train. Returns the accuracy, and the probability given to each row's class."""
    n_right, found = 0, []
    for x, label in zip(rows, labels, strict=True):
        shares = model.predict_proba_one(x)
        n_right += max(shares, key=shares.get, default=None) == label
        found.append(shares.get(label, 0.0))
        model.learn_one(x, label)
    return n_right / len(labels), found
