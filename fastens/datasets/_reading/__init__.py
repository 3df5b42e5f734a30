"""The one reader of data files.

`streams` unpacks bytes and cuts text into blocks, and `formats` recognizes them. Each format gives
its columns' cells to `cells`, which has pandas parse any text and reads what is no plain number.
`encoder` turns the batches into X and y.

Every guess is made on the first batch, so a file reads the same whole or in chunks. A note tells of
each, and names the option that overrules it.
"""
