import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import tokenizer

words = tokenizer(TextOptions())
cased = tokenizer(TextOptions(keep_case=True))

TRICKY = "aZéÄßΣσİ😂+#:l0٣7'’-_.,„“!¿ \t\n\u00a0\u00ad\u0301\u0308\u200dकिी्ﬁ"
texts = st.text(TRICKY, max_size=30) | st.text(max_size=30)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("„Rot,“ rot, Rot", "rot rot rot"),
        ("Don’t don't geht´s", "don't don't geht's"),
        ("Maße Masse", "maße masse"),
        ("well-known 1848 3.14 1,000 new_york", "well-known 1848 3.14 1,000 new_york"),
        ("yes--no—maybe _italic_ 'quoted' end.Next", "yes no maybe italic quoted end next"),
        ("हिन्दी भाषा है।", "हिन्दी भाषा है"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("Bundes\u00adtag well\u2011known", "bundestag well-known"),
        ("ﬁnal eﬀort", "final effort"),
        ("ΟΔΟΣ", "οδος"),
        ("10\u00a0km 🙂 …", "10 km 🙂"),
        ("C++, C# and C. (g++11) a+b #1 you#", "c++ c# and c g++11 a b 1 you"),
        ("GO:0008150 wd:Q42 note:this 10:30", "go:0008150 wd:q42 note this 10 30"),
        ("ha😂😂 👍🏽 ❤️ ❤ 🇩🇪 👩‍🔬 ©™", "ha 😂 😂 👍🏽 ❤ ❤ 🇩🇪 👩‍🔬"),
        ("L’eau d'été qu'il jusqu'à dell'arte c'è", "l eau d été qu il jusqu à dell arte c è"),
        ("aujourd'hui o'clock all's d'you I'm", "aujourd'hui o'clock all's d'you i'm"),
        ("Bad.<br /><br />It&#39;s <i>so</i> R&amp;B, AT&T", "bad it's so r b at t"),
        ("İstanbul", "istanbul"),
    ],
)
def test_words_lose_case_and_punctuation_and_stay_whole(text, tokens):
    assert words(text) == tokens.split(" ")


def test_keep_case_and_whitespace_keep_what_they_promise():
    assert cased("Bill paid the bill.") == ["Bill", "paid", "the", "bill"]
    as_written = tokenizer(TextOptions(tokenizer="whitespace"))
    assert as_written("Don’t,  <unk>\tC++") == ["Don’t,", "<unk>", "C++"]


@given(texts)
def test_composed_and_decomposed_text_give_the_same_tokens(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert words(composed) == words(decomposed)
    assert cased(composed) == cased(decomposed)


@given(texts)
def test_a_token_typed_back_in_is_itself(text):
    for token in words(text):
        assert words(token) == [token]
        assert token.split() == [token]


@given(texts, st.sampled_from(" \t\n"), texts)
def test_a_blank_separates_whatever_stands_around_it(before, blank, after):
    assert words(before + blank + after) == words(before) + words(after)


def plain_words(text):
    """The rule, a character at a time, for letters, digits and the usual punctuation."""
    tokens, padded = [""], f" {text.lower()} "
    for before, character, after in zip(padded, padded[1:], padded[2:], strict=False):
        links = character in "'-" and before.isalnum() and after.isalnum()
        in_number = character in ".," and before.isdigit() and after.isdigit()
        if character.isalnum() or links or in_number:
            tokens[-1] += character
        else:
            tokens.append("")
    return list(filter(None, tokens))


@given(st.text("aBßÉя12'-.,! \n", max_size=60))
def test_the_pattern_follows_the_plain_rule(text):
    assert words(text) == plain_words(text)
