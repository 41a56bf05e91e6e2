"""Finding lesson files, and the command that writes one."""

import os

import pytest

from simcore import InputError
from simcore.teaching import catalogue
from tests.lesson_files import COFFEE
from tests.support import run_command

SMALL = "# Small\n## Graph\n```\nX [exposure]; Y [outcome]; X -> Y\n```\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "lessons").mkdir()
    monkeypatch.setenv(catalogue.SERVED, str(folder))
    return folder


def mistakes():
    return list(filter(None, (file.mistake() for file in catalogue.served())))


@pytest.mark.parametrize("age", [0, 100])
def test_an_edit_a_new_file_and_a_deletion_are_seen_at_once(folder, age):
    (file := folder / "Week 1 – Café.MD").write_text(SMALL)
    os.utime(file, (file.stat().st_mtime - age,) * 2)
    first = catalogue.find("week-1-café")
    assert catalogue.find("week-1-café") is first
    file.write_text(SMALL.replace("Small", "Other"))
    (folder / "b.md").write_text(SMALL.replace("\n", "\n- Order: 0\n", 1))
    assert (catalogue.find("week-1-café").title, next(iter(catalogue.lessons()))) == ("Other", "b")
    file.unlink()
    assert "week-1-café" not in catalogue.lessons()


@pytest.mark.skipif(os.name != "posix", reason="It makes links and a named pipe.")
def test_each_fault_is_named_and_takes_no_other_lesson_down(folder):
    for name in ("a b.md", "a-b.md", "room.md", "Table2.md", "---.md", "../outside.md"):
        (folder / name).write_text(SMALL)
    for name in ("README.md", ".#a.md", "a.md~", "#a.md#", "~$a.md", "_draft.md", "notes.txt"):
        (folder / name).write_text("Not a lesson")
    (folder / "big.md").write_text(SMALL + " " * 100_000)
    (folder / "latin.md").write_bytes(SMALL.replace("X -> Y", "café").encode("latin-1"))
    (folder / "copy.md").write_text(SMALL.replace("X -> Y", "X -> Y [beta=1e6]"))
    (folder / "link.md").symlink_to(folder.parent / "outside.md")
    (folder / "loop.md").symlink_to("loop.md")
    (folder / "within.md").symlink_to("a b.md")
    os.mkfifo(folder / "pipe.md")
    causes = [
        "---.md: A lesson is named",
        "Table2.md: The name",
        "a-b.md: a b.md has the name",
        "big.md: A lesson file",
    ]
    causes += ["copy.md, line 2: 'Y' is", "latin.md, line 4: This is not UTF-8", "link.md: This is a link out"]
    causes += ["loop.md: It cannot be read", "pipe.md: This is not an ordinary", "room.md: The name"]
    assert [said[: len(cause)] for said, cause in zip(mistakes(), causes, strict=True)] == causes
    assert catalogue.one_at("a-b").title == catalogue.one_at("within").title == "Small"
    for place in ("all", str(folder), "latin", str(folder / "latin.md")):
        with pytest.raises(InputError, match=r"latin\.md, line 4"):
            catalogue.all_at(place)


def test_a_question_that_the_graph_cannot_bear_is_a_mistake(folder):
    (folder / "a.md").write_text(SMALL + "## Exercises\n### Which?\n- Ask: limit of Y")
    assert mistakes() == ["a.md, line 8: 'Y' is the outcome, so it has no row."]


@pytest.mark.slow
def test_files_past_the_hundredth_are_left_out_and_said_to_be(folder):
    for number in range(102):
        (folder / f"{number:03}.md").write_text(SMALL)
    assert len(catalogue.lessons()) == len(catalogue.built_in()) + 100
    assert [said[:6] for said in mistakes()] == ["100.md"]


def test_a_place_is_a_name_a_file_a_folder_or_all(folder):
    (folder / "a.md").write_text(SMALL)
    for place in ("a", str(folder / "a.md"), str(folder)):
        assert [lesson.name for lesson in catalogue.all_at(place)] == ["a"]
    assert [lesson.name for lesson in catalogue.all_at("all")] == [*catalogue.built_in(), "a"]
    for place, cause in {"b": "one of", "": "one of", "b.md": "cannot be read", str(folder): "is a folder"}.items():
        with pytest.raises(InputError, match=cause):
            catalogue.one_at(place)


@pytest.mark.slow
def test_new_lesson_writes_a_sound_lesson_and_overwrites_nothing(folder, capsys):
    assert run_command(capsys, "new-lesson", folder / "My first")[0] == 0
    lesson = catalogue.one_at("my-first")
    assert lesson.boxes and lesson.guide and lesson.exercises and lesson.introduction
    (folder / "My first.md").write_text(COFFEE)
    for name, cause in {"My first.md": "exists", "index.md": "taken", "a.txt": "not be served", "": "folder"}.items():
        status, _, said = run_command(capsys, "new-lesson", folder / name)
        assert status == 2 and cause in said
    assert [file.read_text() for file in folder.iterdir()] == [COFFEE]


def test_a_folder_that_is_not_there_is_refused_before_the_server_starts(folder, capsys):
    status, _, said = run_command(capsys, "--lessons", folder / "missing")
    assert status == 2 and "not a folder" in said
