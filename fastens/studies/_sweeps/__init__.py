"""One study over several data sets and a grid of its options."""
