"""Tables in, drafts of their checks out.

catalog -> sampling -> measuring, keys -> Profile -> references -> drafting, limits -> Draft

Candidates are drawn from a table's first rows, at most half of it, and tested on the rest. One that the rest refutes
is widened to fit every row, and is then uncertain.
"""
