"""Decision stumps and CART trees.

Every search breaks ties in the same way: the lowest feature, then missing values on the right, then
the lowest threshold, and in a leaf the lowest class. ``features`` can give the features a random
order instead. A threshold lies midway between two neighboring values, in float64.
"""
