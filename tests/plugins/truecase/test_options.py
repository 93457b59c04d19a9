"""A user's terms, wrapped text, subtitles and sentence starts, on the shipped model."""

import pytest
from support import error_of, zoo

import zoo_core


@pytest.fixture(scope="module")
def truecase():
    return zoo_core.load("truecase")


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.txt"
    own = ["PostgreSQL", "Acme Cloud Run", "ACME", " npm ", "", ".NET", "C++", "ÉcoLe", "x86_64"]
    path.write_text("\r\n".join([*own, *(f"sKu{n}" for n in range(5000))]), "utf-8-sig")
    return path


@pytest.mark.parametrize(
    "text",
    [
        "We moved PostgreSQL's data to Acme Cloud Run, not to ACME itself.",
        "npm is not for .NET or C++, and the net is not cheap.",
        "The ÉcoLe has sKu4999 in stock.",
        "The E\u0301coLe uses Acme  Cloud\tRun.",
    ],
)
def test_terms_always_get_their_case(truecase, terms, text):
    for typed in (text.lower(), text.upper()):
        assert truecase(typed, terms=terms) == text


def test_terms_overrule_capitals_but_not_addresses_or_parts_of_words(truecase, terms):
    text = "See Postgresql at https://postgresql.org/npm for the acmeist view."
    cased = truecase(text, terms=terms)
    assert cased.startswith("See PostgreSQL at https://postgresql.org/npm") and "ACME" not in cased
    assert truecase(["to acme", "cloud run"], terms=terms)[0] == "To ACME"


def test_an_edited_terms_file_is_read_again_and_a_missing_one_named(truecase, tmp_path):
    for spelling in ("fooBar", "FOObar\n"):
        (tmp_path / "t.txt").write_text(spelling)
        assert truecase("a foobar", terms=tmp_path / "t.txt") == f"A {spelling.strip()}"
    assert "absent.txt" in error_of(zoo("run", "truecase", "a", "--terms", "absent.txt"))


WRAPPED = "We walked to\r\nthe hotel in New\r\n  York. It was\r\nlate.\r\n\r\nThen we slept.\r\n"


def test_wrapped_lines_are_one_paragraph_only_when_asked(truecase):
    assert truecase(WRAPPED.lower(), wrapped=True) == WRAPPED
    assert (
        zoo("run", "truecase", "--wrapped", input=WRAPPED.lower()).stdout_bytes == WRAPPED.encode()
    )
    assert "\nThe hotel" in truecase(WRAPPED.lower())


def test_sentence_capitals_can_be_left_out(truecase):
    text = "The train left. New York was next. I slept. NASA called. Then Sarah left."
    bare = "the train left. New York was next. I slept. NASA called. then Sarah left."
    assert truecase([text, text.lower()], sentence_capitals=False) == [bare, bare]
    assert zoo("run", "truecase", "--no-sentence-capitals", "the end").stdout == "the end\n"


SRT = """\ufeff1\r
00:00:01,000 --> 00:00:03,000  X1:40 X2:600\r
{\\an8}[We flew from ]<font color="Red">[London]</font>[ and]\r
[then we took]\r
\r
2\r
00:00:03,100 --> 00:00:05,000\r
<I>[the train to Paris.]</I>\r
\r
3\r
00:00:05,100 --> 00:00:06,000\r
[- Was it late?]\r
[- It was.]"""
VTT = """WEBVTT - some Title

NOTE a note
in two lines

STYLE
::cue(.Loud) { color: red }

intro
00:01.000 --> 00:03.000 align:start
<v mary Ann>[We think that]<00:02.000><c.Loud>[ the ]</c>[bread ]&amp;

00:03.000 --> 00:04.000
[butter came from]

00:04.000 --> 00:05.000
[the shop in Oslo]

00:30.000 --> 00:31.000
[Nobody was there]

"""


@pytest.mark.parametrize("typed", [str.lower, str.upper])
@pytest.mark.parametrize(("name", "template"), [("a.srt", SRT), ("a.VTT", VTT)], ids=["srt", "vtt"])
def test_subtitles_change_in_nothing_but_the_case_of_their_speech(tmp_path, name, template, typed):
    parts = template.replace("]", "[").split("[")
    path = tmp_path / name
    path.write_bytes("".join(typed(p) if n % 2 else p for n, p in enumerate(parts)).encode())
    assert zoo("run", "truecase", "-i", path, "-o", path).exit_code == 0
    assert path.read_bytes() == "".join(parts).encode()


def test_a_file_with_no_cues_is_no_subtitle_file(tmp_path):
    (tmp_path / "a.srt").write_text("just text")
    assert "--format text" in error_of(zoo("run", "truecase", "-i", tmp_path / "a.srt"))
