"""Make a US motor carrier register in FMCSA's seven files, with known successors in it.

Some carriers are shut down and register again under a new DOT number (truth/planted.csv). Many
more only look as if they did (truth/lookalikes.csv lists those made on purpose). All the data is
invented, and so are the rates: a match with a real carrier, person or vehicle is chance.
"""
