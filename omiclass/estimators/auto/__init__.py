"""`AutoClassifier`: the `classifier`, its `linear` members, and their `fit`."""
