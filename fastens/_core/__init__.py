"""What every part of fastens stands on: checks, labels, tables, threads and files."""
