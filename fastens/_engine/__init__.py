"""What runs a model: the estimators' base classes, the online runtime and batch members."""
