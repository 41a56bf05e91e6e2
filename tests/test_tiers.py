from tests.support import ROOT
from tests.tiers import SLOW_FILES, SLOW_TESTS


def test_every_test_that_is_listed_as_slow_exists():
    sources = {file: (ROOT / "tests" / file).read_text("utf-8") for file in [*SLOW_FILES, *SLOW_TESTS]}
    assert [name for file, names in SLOW_TESTS.items() for name in names if f"def {name}(" not in sources[file]] == []
