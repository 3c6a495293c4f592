"""Learners' copies and class folders, made from the source notebooks."""
