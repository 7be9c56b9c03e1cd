from hypothesis import given
from hypothesis import strategies as st

from wvtui.engine.storage.vocabulary import WordTable, fold

# Long shared beginnings, letters of one to four bytes, a NUL and a stray byte.
PIECES = ["a", "A", "b", "internat", "Internat", "é", "я", "\ue000", "😀", "\0", "\udcff"]
WORDS = st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), unique=True)


@given(WORDS)
def test_every_spelling_is_found_with_the_earliest_row_first(words):
    table = WordTable.of(words)
    for row, word in enumerate(words):
        assert table.row(word) == row
        alike = [other for other, spelling in enumerate(words) if fold(spelling) == fold(word)]
        assert table.rows_like(word) == alike
