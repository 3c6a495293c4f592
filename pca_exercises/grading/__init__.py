"""Grading, for a class (`batch`) and for one learner's own folder (`progress`).

A submission goes through these modules in turn:

    submission   which file is which notebook
    repair       its cells, lined up with the source notebook's `blueprint`
    scoring      runs them in the `sandbox`, and judges the replies outside it
    records      what came of it, kept beside the `autograded` notebook
    gradebook    enters the records in nbgrader's database
    results      records and marks together: the source of the `table` and the `feedback`
"""
