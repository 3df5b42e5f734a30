"""What runs any study: blocks of replicates, their folder, their summary and the result."""
