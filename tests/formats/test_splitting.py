import re

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from udshape.formats.conllu.splitting import split_at_tabs, start_plainly


@given(st.lists(st.text("\t#12-é\0", max_size=5)), st.integers(0, 2))
def test_equal_to_pythons_own(texts, skipped):
    lines, texts = pa.array(texts, pa.string())[skipped:], texts[skipped:]
    assert split_at_tabs(lines).to_pylist() == [text.split("\t") for text in texts]
    assert start_plainly(lines).tolist() == [bool(re.match(r"\d\d?\t|#|$", t)) for t in texts]
