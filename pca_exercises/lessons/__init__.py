"""One `lessonNN_*` module per notebook, each with its `EXERCISES`, and what they share."""
