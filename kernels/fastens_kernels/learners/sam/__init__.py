"""k nearest neighbors with a self-adjusting memory (Losing, Hammer and Wersing).

``memories`` holds the algorithm. It keeps its examples in ``rows``, sizes the short-term memory
with ``suffixes``, and compresses the long-term one with ``clustering``.
"""
