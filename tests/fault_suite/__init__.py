"""Break a compiled script in every way we know, and watch its target.

Nothing here lists a dialect's statements: each trial is made from the script as compiled.
"""
