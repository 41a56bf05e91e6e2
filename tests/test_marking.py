"""Assignments, and marking. Students answer from the published page's words, never from a key."""

import base64
import csv
import gzip
import io
import json
import re
import shutil
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore import InputError
from simcore.teaching import catalogue
from simcore.teaching.homework import assignment, ids, key_file, practice, secret
from simcore.teaching.homework.class_list import read_class_list
from simcore.teaching.homework.question import Exercise, Number, Question
from simcore.teaching.homework.spreadsheet import table_in
from tests.homework import EXERCISES, LESSON, MARKUP, subtract, worked_out
from tests.support import ROOT, run_command

SECRET, OTHER = "plum kettle orbit vase", "another fig on the shelf"
CLASS = ["s1234567", "0012345", "123456789012", "Zoe@uni.example", *(f"u{i}" for i in range(8))]
HEADER = ["Student id", "Q1", "Q2", "Q3"]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.setitem(catalogue.built_in(), "sums", LESSON)
    monkeypatch.setattr(secret, "ROUNDS", 1)
    monkeypatch.delenv(secret.VARIABLE, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def publish(tmp_path):
    """Returns what the page's script is given."""

    def published(students=CLASS, hidden=SECRET, lesson=LESSON):
        (tmp_path / "class.txt").write_text("\n".join(students), "utf-8")
        html, _ = assignment.publish(lesson, tmp_path / "class.txt", hidden)
        return json.loads(gzip.decompress(base64.b64decode(re.search(r'atob\("(.*?)"', html)[1]))) | {"html": html}

    return published


@pytest.fixture
def mark(capsys):
    def marked(*arguments):
        status, out, err = run_command(capsys, "mark", "sums", *arguments, "--format", "json")
        return (json.loads(out) if status == 0 else status), err

    return marked


def sheet_in(page, student):
    seat = page["students"].index(f"{ids.digest(' '.join([ids.bare(student), page['code'], 'sums'])):x}")
    return [each["variants"][seat] for each in page["exercises"]]


def answers_to(page, student):
    number, *choices = sheet_in(page, student)
    chosen = ([q["letters"][q["options"].index(o)] for o in worked_out(q["prompt"], q["options"])] for q in choices)
    return [worked_out(number["prompt"]), *(", ".join(each) or "none" for each in chosen)]


def rows_for(page, students=CLASS):
    return [[student, *answers_to(page, student)] for student in students]


def form(rows, encoding="utf-8", name="form.csv", **dialect):
    with open(name, "w", encoding=encoding, newline="") as file:  # noqa: PTH123
        csv.writer(file, **dialect).writerows(rows)
    return name


def hand_in(path, page, student, answers=None, saved="2027-01-02T10:00:00.000Z", **changes):
    whole = json.loads((ROOT / "tests" / "stored" / "hand-in-1.json").read_text("utf-8"))
    whole |= {"code": page["code"], "id": student, "saved": saved, "answers": answers or answers_to(page, student)}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(whole | changes))


def totals(book):
    return [row["total"] for row in book]


def test_the_page_has_no_key_id_or_secret(publish):
    page = publish()
    fields = {name for each in page["exercises"] for variant in each["variants"] for name in variant}
    assert fields == {"prompt", "shown", "kind", "options", "letters", "nothing"}
    assert [word for word in (SECRET, *CLASS[:4], "You added", "Halve each") if word in json.dumps(page)] == []
    assert MARKUP not in page["html"]


def test_a_late_student_changes_nothing_for_the_others_and_another_secret_changes_everything(publish):
    first, later, other = publish(), publish(["late1", *CLASS]), publish(hidden=OTHER)
    assert first["code"] == later["code"] != other["code"]
    assert all(sheet_in(first, each) == sheet_in(later, each) != sheet_in(other, each) for each in CLASS)
    assert publish(lesson=replace(LESSON, exercises=EXERCISES[::-1]))["code"] != first["code"]


def test_an_edit_that_touches_one_students_question_never_replaces_the_stored_key(publish):
    first = publish()
    prompt = sheet_in(first, "u1")[0]["prompt"]

    def edited(rng):
        question = subtract(rng)
        return Question("One?", Number([1], 0), "") if question.prompt == prompt else question

    assert (
        publish(lesson=replace(LESSON, exercises=[Exercise("Subtract", edited), *EXERCISES[1:]]))["code"]
        != first["code"]
    )


def test_without_a_secret_a_private_one_is_made_once(publish, monkeypatch):
    assert publish(hidden=None)["code"] == publish(hidden=None)["code"]
    if sys.platform != "win32":
        assert {path.stat().st_mode & 0o777 for path in (secret.secret_file(), *key_file.stored("sums"))} == {0o600}
    monkeypatch.setenv(secret.VARIABLE, SECRET)
    assert publish(hidden=None)["code"] == publish()["code"]


@pytest.mark.parametrize("weak", ["", "tulip", "password12345", "a" * 30, "123456789012", "sums-homework-2027"])
def test_a_guessable_secret_is_refused(publish, weak):
    with pytest.raises(InputError, match="too easy to guess"):
        publish(hidden=weak)


def test_a_folder_of_hand_ins_is_marked_with_each_oddity_named(publish, mark, tmp_path):
    page, folder = publish(), tmp_path / "in"
    hand_in(folder / "Ann_1_file" / "x (1).txt", page, "S1234567")
    hand_in(folder / "a.json", page, "12345", saved="2027-01-03T09:00:00.000Z")
    hand_in(folder / "b.json", page, "0012345", ["9", "", ""])
    hand_in(folder / "c.json", page, "u0", ["lots", "", answers_to(page, "u0")[2]])
    hand_in(folder / "d.json", page, "u1", code="AAAAAAAA")
    hand_in(folder / "e.json", page, "stranger", ["1"])
    hand_in(folder / "f.json", page, "u2", version=2)
    (folder / "cut.json").write_text((folder / "a.json").read_text()[:-9])
    (folder / "essay.pdf").write_bytes(b"%PDF\xff\x00")
    book, report = mark(folder, folder / "a.json")
    assert [row["id"] for row in book] == [*CLASS, "stranger"]
    assert {row["id"]: (row["status"], row["total"]) for row in book if row["status"] != "missing"} == {
        "s1234567": ("marked", 3),
        "0012345": ("repeated", 3),
        "u0": ("marked", 1),
        "u1": ("other assignment", None),
        "stranger": ("unknown", None),
    }
    for said in (
        f"against assignment {page['code']}",
        "1. Subtract: 2 right (67%), 1 unread",
        "Missing (8): 123456789012, Zoe@uni.example, u2,",
        "0012345: 2 attempts, and the last counts, a.json",
        "stranger, e.json: not on the class list",
        "u1: d.json is for AAAAAAAA",
        "u0, question 1: 'lots', not a number",
        "cut.json (a damaged hand-in)",
        "essay.pdf (not a hand-in)",
        "f.json (a hand-in of a later format",
    ):
        assert said in report


def google(rows):
    header = ["Timestamp", "Email Address", "Score", "Your student number", "1. What is…", "1. What is… [Score]"]
    body = [["2027/01/02 9:00", "x@y.example", "0 / 3", a, b, "-- / 1", c, d.replace(", ", ";")] for a, b, c, d in rows]
    return form([[*header, "2) Which,\nif any?", "Question 3"], *body])


def microsoft(rows):
    header = ["ID", "Start time", "Completion time", "Email", "Name", "Student ID", "What?", "Which?", "Which now?"]
    return form(
        [header, *([i, "1/2/27", "1/2/27", "anonymous", "", *row] for i, row in enumerate(rows, 1))], "utf-8-sig"
    )


def continental(rows):
    body = [[a.lstrip("0"), "Zoë Müller", b.replace(".", ","), c, d] for a, b, c, d in rows]
    top = [["Übung 1, Frühjahr"], [], ["Kennung", "Name", "1", "2", "3"], ["", "", "", "", ""]]
    return form([*top, *body], "cp1252", delimiter=";")


def unicode_text(rows):
    body = [[d, c.lower(), b.replace("-", "−") + " ± 0.003", f"{a}.0" if a.isdigit() else a] for a, b, c, d in rows]
    return form([HEADER[::-1], *body], "utf-16", delimiter="\t")


@pytest.mark.parametrize("saved", [google, microsoft, continental, unicode_text])
def test_a_form_gives_the_same_marks_however_it_was_saved(publish, mark, saved):
    rows = rows_for(publish())
    rows[2][1], rows[3][2] = "7.5", ""
    book, report = mark(saved(rows[::-1]))
    assert [(row["id"], row["total"]) for row in book] == list(zip(CLASS, [3, 3, 2, 2, *[3] * 8], strict=True))
    assert not re.search("WARNING|unread|Unknown", report)


@given(
    st.lists(st.lists(st.text('−±≈éüñ’€ ,;\t"\n0.5*<>ab', max_size=8), min_size=4, max_size=4), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_cells_come_back_from_any_delimiter_and_encoding(rows, delimiter, encoding):
    rows = [[cell.encode(encoding, "replace").decode(encoding) for cell in row] for row in [HEADER, *rows]]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    table = table_in(text.getvalue().encode(encoding), "form", lambda cells: cells == HEADER)
    assert [cells for _, cells in table.rows] == [list(map(str.strip, row)) for row in rows if "".join(row).strip()]


def test_a_minus_sign_in_a_short_file_is_not_taken_for_windows_letters():
    typed = "Student id\tQ1\tQ2\tQ3\n Bo@Uni.example\t−0.773*** (0.04)\tB\tnone\n0071\t" + MARKUP + "\tC\tB, C"
    assert table_in(typed.encode(), "form", bool).rows[1][1][1] == "−0.773*** (0.04)"


def test_a_comma_before_three_digits_is_right_by_either_reading(publish, mark):
    publish(lesson=replace(LESSON, exercises=[Exercise("One", lambda rng: Question("?", Number([1.234], 0.001), ""))]))
    assert totals(mark(form([["id", "Q1"], ["u0", "1,234"], ["u1", "1234"]]))[0])[4:6] == [1, 0]


@pytest.mark.parametrize(
    "times",
    [
        ("2027/01/05 9:50:03 PM GMT+1", "2027/01/05 10:01:03 AM GMT+1"),
        ("2027/02/01 9:50:03 AM EST", "2027/01/31 11:01:03 PM EST"),
        ("01/02/2027 09:00", "12/01/2027 09:00"),
        ("2/1/27 9:00", "1/12/27 9:00"),
        ("Tuesday, 5 January 2027, 1:00 PM", "Monday, 4 January 2027, 2:00 PM"),
    ],
)
def test_the_latest_attempt_counts_however_the_sheet_was_sorted(publish, mark, times):
    (right,) = rows_for(publish(["u0"]), ["u0"])
    rows = [[times[0], *right], [times[1], "u0", "", "", ""]]
    for order in (rows, rows[::-1]):
        (row,), _ = mark(form([["Timestamp", *HEADER], *order]))
        assert (row["status"], row["time"], row["total"]) == ("repeated", times[0], 3)


def test_an_id_that_a_spreadsheet_spoiled_is_matched_only_if_it_can_be_nobody_else(publish, mark):
    page = publish(["007", "07", "0042", "123456789012"])
    spoiled = [["7", "1"], ["42.0", *answers_to(page, "0042")], ["1.23457E+11", "1"], ["1.23457E+11", "2"], ["", "3"]]
    book, report = mark(form([HEADER, *spoiled]))
    assert [row["status"] for row in book] == ["missing", "missing", "marked", "missing", *["unknown"] * 4]
    assert totals(book) == [None, None, 3, None, 0, None, None, None]  # 007 and 07 have the same sheet
    assert "it may be 007 or 07" in report
    assert "a spreadsheet has rounded this long id" in report


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04...", "Save a workbook as CSV"),
        (b"", "no header"),
        (b"s1,0.5,A,B\ns2,0.5,A,B", "no header"),
        (b"id,Q1,Q2,Q3\n", "no answers"),
        (b"id,Q1,Q1,Q3\nu0,1,2,3", "two columns for question 1"),
        (b"1. Student id,2. What,3. Which,4. Which\nu0,1,A,B", "no column of ids"),
        (b'id,Q1,Q2,Q3\nu0,"1,A,B\nu1,1,A,B', "line 2: a quotation mark"),
        (b"id,Q1,Q2,Q3\nu0,1,A,B,C", "line 2, has more cells"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_form_that_cannot_be_read_is_refused_with_the_cause(publish, mark, tmp_path, content, cause):
    publish(["u0"])
    (tmp_path / "form.csv").write_bytes(content)
    status, message = mark("form.csv")
    assert (status, cause in message) == (2, True), message


def test_marking_outlives_the_lesson_and_a_lost_key_is_made_again_from_the_secret(publish, mark, tmp_path, home):
    page = publish()
    hand_in(tmp_path / "a.json", page, "u0")
    responses = form([HEADER, *rows_for(page)])
    del catalogue.built_in()["sums"]
    assert totals(mark(responses)[0]) == totals(mark(responses, "--secret", SECRET)[0]) == [3] * 12
    key = shutil.move(*key_file.stored("sums"), "key.json")
    assert totals(mark(responses, "--key", key)[0]) == [3] * 12
    catalogue.built_in()["sums"] = LESSON
    assert totals(mark(responses, "--secret", SECRET)[0]) == [3] * 12
    assert totals(mark("a.json", "--secret", SECRET)[0]) == [3]
    for options in ([], ["--secret", OTHER], ["--practice"]):
        status, message = mark("a.json", *options)
        assert (status, f"for assignment {page['code']}" in message) == (2, True)
    assert "not an assignment's key" in mark(responses, "--key", "a.json")[1]


def test_among_several_assignments_a_form_must_say_which_and_a_wrong_choice_is_loud(publish, mark, tmp_path):
    page, other = publish(), publish(hidden=OTHER)
    responses = form([HEADER, *rows_for(page)])
    status, message = mark(responses)
    assert (status, page["code"] in message, other["code"] in message) == (2, True, True)
    assert "WARNING" not in mark(responses, "--secret", SECRET)[1]
    for options in (["--secret", OTHER], ["--practice"]):
        assert re.search(
            f"PROBABLY WRONG.* 36 would be against assignment {page['code']}", mark(responses, *options)[1]
        )
    hand_in(tmp_path / "a.json", page, "u0")
    assert mark("a.json", "--key", key_file.place_of("sums", other["code"]))[0] == 2
    key_file.place_of("sums", page["code"]).unlink()
    assert "MAY BE WRONG" in mark(responses)[1]


def test_a_second_class_with_the_same_secret_leaves_the_first_ones_key(publish, mark, tmp_path):
    responses = form([HEADER, *rows_for(publish())])
    shutil.copy("class.txt", "first.txt")
    publish(["v1"])
    assert totals(mark(responses, "--class", "first.txt")[0]) == [3] * 12


def test_with_no_assignment_a_form_is_marked_against_the_practice_sheets(publish, mark):
    key = practice.answer_key(LESSON, CLASS).groupby("seed", sort=False).answer
    responses = form([HEADER, *([student.lstrip("0"), *answers] for student, answers in key)])
    book, report = mark(responses)
    assert (totals(book), "against the practice sheets" in report) == ([3] * 12, True)
    publish()
    assert "give --practice" in mark(responses)[1]


@pytest.mark.parametrize("shape", ["table", "csv", "json"])
def test_formulas_and_terminal_codes_stay_text(publish, capsys, shape):
    publish(["id,name", "=1+1,@SUM(A1)", "u1,\x1b[2J\u202eAnn"])
    rows = [HEADER, ["=1+1", " =cmd|x", "\x1b]0;x\x07", "+A\r\nB"], ["-2\x9b", "\t@x", "", ""]]
    _, out, err = run_command(capsys, "mark", "sums", form(rows), "--format", shape)
    assert (out + err).replace("\n", "").isprintable()
    if shape == "csv":
        cells = [cell for row in csv.reader(io.StringIO(out)) for cell in row]
        assert {"'=1+1", "'@SUM(A1)", "'=cmd|x", "'+A B", "'@x"} <= set(cells)
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("007\ns2\n\ns2\n", ["", ""]),
        ("Epidemiology 101, spring\n\n007\ns2", ["", ""]),
        ("sep=,\n007\ns2", ["", ""]),
        ("id,name,HW1\n007,Zoë Ng,5\ns2,Bo,6", ["Zoë Ng", "Bo"]),
        ("Student ID\n007\ns2", ["", ""]),
        ("1,Zoë Ng,007\n2,Bo,s2", ["Zoë Ng", "Bo"]),
        ("007;Ng, Zoë\ns2;Li, Bo", ["Ng, Zoë", "Li, Bo"]),
        ("Students\nFirst name,Surname,ID number,Email address\nZoë,Ng,'007,z@x.example\nBo,,s2,", ["Zoë Ng", "Bo"]),
        ("No.\tStudent\tID number\tUsername\n1\tZoë Ng\t\t007\n2\tBo\t\ts2", ["Zoë Ng", "Bo"]),
        ("Student,ID,SIS User ID\n  Points Possible,,\nZoë Ng,9000,007\nBo,9001,s2", ["Zoë Ng", "Bo"]),
        ("Identifier,Full name,Email address\nParticipant 1,Zoë Ng,007\nParticipant 2,Bo,s2", ["Zoë Ng", "Bo"]),
        ("Name;Kennung\nZoë Ng;007\nBo;s2", ["Zoë Ng", "Bo"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_class_list_is_read_with_or_without_a_header(tmp_path, text, names, encoding):
    (tmp_path / "list").write_text(text, encoding)
    students = read_class_list(tmp_path / "list").students
    assert [(each.id, each.name) for each in students] == list(zip(["007", "s2"], names, strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id\n", "lists no students"),
        ("s1\n1.23457E+11", "line 2.*rounded"),
        ("s1,Ann\nS1,Bo", "line 2: two students"),
        ("\n".join(map(str, range(2001))), "limit is 2,000"),
    ],
    ids=range(4),
)
def test_a_class_list_in_doubt_is_refused(tmp_path, text, cause):
    (tmp_path / "list").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_class_list(tmp_path / "list")


def test_a_class_list_names_its_column_and_whoever_is_left_out(tmp_path):
    (tmp_path / "list").write_text("Vorname,ID-Nummer\n" + "".join(f"Ann,00{i}\n" for i in range(5)))
    assert [each.id for each in read_class_list(tmp_path / "list").students] == [f"00{i}" for i in range(5)]
    (tmp_path / "list").write_text("Username,name\ns1,Ann\n,Bo")
    note = assignment.publish(LESSON, tmp_path / "list", SECRET)[1]
    assert "ids from 'Username'" in note
    assert "WARNING: left out of the class, for lack of an id: line 3 ('Bo')" in note
