from tests.grading.conftest import make_class, regrade, unit_class

__all__ = ["make_class", "regrade", "unit_class"]
