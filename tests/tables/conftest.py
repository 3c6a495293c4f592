import pytest

from pca_exercises import load_table


@pytest.fixture
def load(tmp_path):
    """Loads text, or bytes, as the file data.csv."""

    def load(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_table(path, **options)

    return load
