"""Whose file is whose."""

import io
import random
import re
import shutil

import pytest

from pca_exercises.errors import CourseError
from pca_exercises.handouts.update import update_class
from pca_exercises.intake.archives import Entry, list_folder
from pca_exercises.intake.learner_folders import FolderReader
from pca_exercises.intake.lms_names import uploads_by_lms
from pca_exercises.intake.safe_names import Places, new_student_id
from pca_exercises.intake.times import read_time
from tests.grading.lesson import write_files
from tests.intake.downloads import (
    blackboard,
    brightspace,
    canvas,
    ilias,
    learner,
    moodle,
    moodle_rows,
    names,
    notebook,
    placed,
    save_csv,
    save_zip,
    under,
    zipped,
)

A, B = {"first.ipynb": b"a"}, {"first.ipynb": b"b"}
NOTEBOOK = notebook()
DOWNLOADS = {
    "Canvas": (
        canvas("samename_11", 101, A) | canvas("samename_LATE_12", 102, {"first-1.ipynb": b"b"}),
        {"samename-11": A, "samename-12": B},
    ),
    "Canvas, any script": (
        canvas("学生_11", 101, A) | canvas("छात्र_12", 102, B) | canvas("_13", 103, A),
        {"canvas-11": A, "canvas-12": B, "canvas-13": A},
    ),
    "Canvas, anonymous": (
        canvas("anon_aB3xY", 101, A) | canvas("LATE_anon_ab3xy", 102, B),
        {"anon-aB3xY": A, "anon-ab3xy-2": B},
    ),
    "Canvas, numbers in names": (
        canvas("4711_11", 101, {"10_2_x.ipynb": b"a"}) | {"a_b_12_text.html": b"t"},
        {"4711-11": {"10_2_x.ipynb": b"a"}, "a-b-12": {"text.html": b"t"}},
    ),
    "Moodle": (
        moodle("Sáme Name", 21, A) | moodle("Sáme Name", 22, under("sub/", B)),
        {"same-name-21": A, "same-name-22": B},
    ),
    "Moodle, before 4.1": (moodle("Ученик", 21, A, "_/"), {"moodle-21": A}),
    "Moodle, a dot for a first name": (
        moodle(". One", 21, A) | moodle("., Two", 22, B, "_"),
        {"one-21": A, "two-22": B},
    ),
    "Moodle, flat": (
        moodle("One", 21, A, "_") | {"One_21_assignsubmission_onlinetext_onlinetext.html": b"t"},
        {"one-21": A | {"onlinetext.html": b"t"}},
    ),
    "Moodle, another's name in a file's": (
        moodle("One", 21, moodle("Two", 22, A, "_"), "_"),
        {"one-21": moodle("Two", 22, A, "_")},
    ),
    "Canvas, groups": (
        canvas("team_1_5501", 9000, A)
        | canvas("crew_2024_5502", 9001, B | {"x.csv": b"x"})
        | canvas("team_3_LATE_5503", 9003, A)
        | canvas("team_4_5504", 9004, {"w.zip": zipped(A)})
        | canvas("owls_5505", 9005, {"10_x.ipynb": b"a"})
        | canvas("ann_5506", 9006, {"123456_first.ipynb": b"a", "123456_second.ipynb": b"b"}),
        {
            "team-1-5501": A,
            "crew-2024-5502": B | {"x.csv": b"x"},
            "team-3-5503": A,
            "team-4-5504": A,
            "owls-5505": {"10_x.ipynb": b"a"},
            "ann-5506": {"123456_first.ipynb": b"a", "123456_second.ipynb": b"b"},
        },
    ),
    "Canvas, second uploads": (
        canvas("one_11", 101, A | {"helpers-1.py": b"h", "wine-2024.csv": b"w"}),
        {
            "one-11": A
            | dict.fromkeys(["helpers-1.py", "helpers.py"], b"h")
            | dict.fromkeys(["wine-2024.csv", "wine.csv"], b"w")
        },
    ),
    "Moodle, groups": (
        moodle("Team 1 Owls", 7, A) | under("Default group_assignsubmission_file/", B),
        {"team-1-owls-7": A, "default-group": B},
    ),
    "Brightspace": (
        brightspace(31, "Mary-Ann One", "Sep 24, 2024 926 PM", A)
        | brightspace(32, "Group 2 - Two", "10 November, 2026 1305", B)
        | brightspace(33, "3 Three", "Mar 9, 2027 1205 AM", {"3 - 1 May 2027 10.py": b"c"}, " - "),
        {
            "mary-ann-one-31": A | {"timestamp.txt": b"2024-09-24 21:26:00"},
            "group-2-32": B | {"timestamp.txt": b"2026-11-10 13:05:00"},
            "3-three-33": {"3 - 1 May 2027 10.py": b"c", "timestamp.txt": b"2027-03-09 00:05:00"},
        },
    ),
    "ILIAS": (
        ilias("Mueller_Jo Ann_j_m_41", A) | ilias("Li_Bo_12345_42", B),
        {"mueller-jo-ann-j-41": A, "li-bo-42": B},
    ),
    "ILIAS, one learner who was late with a module's second copy": (
        ilias("Li_Bo_bl_42", A | {"h.py": b"1", "Verspaetete Abgabe - h (2).py": b"2"}),
        {"li-bo-42": A | {"h.py": b"2", "h (2).py": b"1"}},
    ),
    "ILIAS, teams": (
        ilias("A_A_a_41", A, "Team 5/")
        | ilias("B_B_b_42", {"second.ipynb": b"c"}, "Team 5/")
        | ilias("C_C_c_43", B, "Team 6/"),
        {"team-5": A | {"second.ipynb": b"c"}, "team-6": B},
    ),
    "ILIAS, teams in French": (
        ilias("A_A_a_41", A, "Équipe 5/") | ilias("C_C_c_43", B, "Équipe 6/"),
        {"team-5": A, "team-6": B},
    ),
    "a folder per learner, like ILIAS": (
        under("li_bo_pca_1/", A) | under("wu_jo_pca_2/", B),
        {"li_bo_pca_1": A, "wu_jo_pca_2": B},
    ),
    "a folder per learner, with notebooks under other names": (
        under("s1/", A) | {"s2/work/first.json": NOTEBOOK, "s3/first.py": b"p"},
        {"s1": A, "s2": {"first.json": NOTEBOOK}, "s3": {"first.py": b"p"}},
    ),
    "a folder per learner": (
        under("s1/", A) | under("Élève Deux/deep/er/", B) | under("学生/", A) | under("nul/", B),
        {"s1": A, "eleve-deux": B, "learner": A, "nul-learner": B},
    ),
    "a folder per learner, one of them an environment": (
        under("s1/", A | {"pyvenv.cfg": b"", "lib/x.ipynb": b""})
        | under("s2/", B | {"env/pyvenv.cfg": b"", "env/lib/x.ipynb": b""}),
        {"s1": A, "s2": B},
    ),
    "a folder per learner, one of them with two versions": (
        under("s1/", A) | under("s2/", B) | under("s3/old/", A) | under("s3/new/", B),
        {"s1": A, "s2": B, "s3": under("old/", A) | under("new/", B)},
    ),
    "a folder per learner, like Canvas": (
        {f"{who}/sheet_{n}_2_x.ipynb": who.encode() for who in "ab" for n in range(1, 6)},
        {who: {f"sheet_{n}_2_x.ipynb": who.encode() for n in range(1, 6)} for who in "ab"},
    ),
}


@pytest.mark.parametrize("form", ["zip", "wrapped zip", "folder"])
@pytest.mark.parametrize("case", DOWNLOADS)
def test_each_learner_gets_their_own_files(unit_class, take_in, tmp_path, case, form):
    files, expected = DOWNLOADS[case]
    clutter = {f"__MACOSX/._{name}": b"" for name in files} | {".DS_Store": b""}
    if form == "folder":
        write_files(download := tmp_path / "unzipped", files | clutter)
    else:
        download = save_zip(tmp_path, under("all/" * (form != "zip"), files) | clutter)
    said = take_in(download)
    assert placed(unit_class) == expected
    assert f"Imported from {case.split(',')[0]}. Learners: {len(expected)} new" in said
    assert "Not placed" not in said


def test_names_and_late_marks_are_recorded(unit_class, take_in, tmp_path):
    take_in(save_zip(tmp_path, canvas("late_11", 101, A) | canvas("two_LATE_12", 102, B)))
    take_in(save_zip(tmp_path, moodle("学生 三", 21, A)))
    assert names(unit_class) == {"late-11": "late", "two-12": "two", "moodle-21": "学生 三"}
    assert [learner(unit_class, each).late for each in sorted(names(unit_class))] == [
        False,
        None,
        True,
    ]


@pytest.mark.parametrize("name", ["Learner (Nick) One", ""])
def test_blackboard_users_with_underscores_stay_apart(unit_class, take_in, tmp_path, name):
    take_in(save_zip(tmp_path, blackboard("a_x", 2, A, name=name) | blackboard("b_x", 3, B)))
    found = placed(unit_class)
    assert {key: files["first.ipynb"] for key, files in found.items()} == {"a_x": b"a", "b_x": b"b"}
    assert found["b_x"]["timestamp.txt"] == b"2027-03-03 09:30:00"
    assert names(unit_class)["a_x"] == name


def test_blackboard_users_stay_apart_across_downloads(unit_class, take_in, tmp_path):
    take_in(save_zip(tmp_path, blackboard("a_x", 2, A)))
    take_in(save_zip(tmp_path, blackboard("b_x", 3, B)))
    assert sorted(files["first.ipynb"] for files in placed(unit_class).values()) == [b"a", b"b"]


def test_files_of_nobody_are_listed_and_not_placed(unit_class, take_in, tmp_path):
    strays = ["index.html", "one/notes.txt"]
    files = canvas("one_11", 101, A) | dict.fromkeys(strays, b"?")
    listed = take_in(save_zip(tmp_path, files)).partition("Not placed")[2]
    assert all(f"  {name} " in listed for name in strays)
    assert placed(unit_class) == {"one-11": A}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (A, "'first.ipynb' does not say whose it is"),
        ({"one11_question_5_101_first.ipynb": b""}, "no work that can be placed"),
        ({}, "no work that can be placed"),
        ({"s1/a/first.ipynb": b"", "s1/b/second.ipynb": b""}, "Is 's1' or 'a'"),
        (under("outer/inner/", A), "Is 'outer' or 'inner' the learner's folder"),
        ({f"{day}/{day}{n}/first.ipynb": b"" for day in "mt" for n in "12"}, "'m' may hold"),
        ({f"PCA 1/{who} - first.ipynb": b"" for who in "ab"}, "'PCA 1' may hold"),
        ({"PCA 1/a - first.ipynb": b"", "PCA 1/b - second.ipynb": b""}, "'PCA 1' may hold"),
        ({f"{day}/{day}{n}.zip": b"" for day in "mt" for n in "12"}, "'m' may hold"),
        (
            {f"{who}first.ipynb": b"" for who in ("a/", "b/", "late/c_", "late/d_")},
            "'late' may hold",
        ),
        (
            {f"{name}/{who}.ipynb": b"" for name in ("first", "second") for who in "ab"},
            "not be two",
        ),
        ({"part 1/first.ipynb": b"", "part 2/second.ipynb": b""}, "not be two"),
        (under("Ann/", A) | under("Ann (1)/", B), "not be two"),
        (under("Ann 2027-03-01 0900/", A) | under("Ann 2027-03-02 0900/", B), "not be two"),
        (under("31-2557 - Ann - soon/", A) | under("31-2557 - Ann - later/", B), "not be two"),
        (canvas("one_11", 101, A) | {"one.ipynb": b""}, "whose work this is: one.ipynb"),
        (canvas("one_11", 101, A) | {"mine.json": NOTEBOOK}, "whose work this is: mine.json"),
        (canvas("one_11", 101, A) | moodle("Two", 21, B, "_"), "whose work this is"),
        (canvas("one_11", 101, A) | canvas("two_11", 102, B), "the id 11 to both"),
        ({"team_1_5501_9000_w.zip": b""}, "user 1, or of a group with user 5501"),
        (ilias("A_A_a_41", A, "Équipe 5/"), "a team's folder"),
        (ilias("A_A_a_410", A, top="Mo/") | ilias("B_B_b_420", B, top="Di/"), "a team's folder"),
        (
            brightspace(31, "One", "01-03-2027 0900", A)
            | brightspace(31, "One", "02-02-2027 0900", B),
            "latest upload is not known",
        ),
        (
            brightspace(31, "Owls - One", "Mar 1, 2027 900 AM", A)
            | brightspace(32, "Owls - Two", "Mar 2, 2027 900 AM", B),
            "'Owls' has the ids 31, 32",
        ),
    ],
)
def test_no_owner_is_guessed(unit_class, take_in, tmp_path, files, message):
    with pytest.raises(CourseError, match=message):
        take_in(save_zip(tmp_path, files))
    assert not placed(unit_class)


def among_many(folder, paths):
    files = {f"s{number}/first.ipynb": b"a" for number in range(9)}
    return files | {f"{folder}/{path}": b"b" for path in paths}


@pytest.mark.parametrize(
    "paths",
    [
        [f"{who}/{name}.ipynb" for who in ("carl", "dora") for name in ("first", "second")],
        ["carl/first.ipynb", "dora/second.ipynb"],
        ["carl/unit/first.ipynb", "dora/first.ipynb"],
        ["monday/v1001/first.ipynb", "monday/v1002/first.ipynb"],
        ["newman/homework.ipynb", "arnold/homework.ipynb"],
        ["carl/first.ipynb", "dora/work.zip"],
        ["carl.zip", "dora.zip"],
        ["carl.ipynb", "dora.ipynb"],
        ["carl - first.ipynb", "dora - second.ipynb"],
        ["carl/first.ipynb", "dora first.ipynb"],
        ["s3/first.ipynb"],
    ],
)
def test_one_folder_among_many_may_hold_two_learners(unit_class, take_in, tmp_path, paths):
    with pytest.raises(CourseError, match="'late' may hold the work of several learners"):
        take_in(save_zip(tmp_path, among_many("late", paths)))
    assert not placed(unit_class)


@pytest.mark.parametrize(
    "paths",
    [
        ["v1/first.ipynb", "Final version 2/first.ipynb"],
        ["unit/first.ipynb", "unit (1)/first.ipynb"],
        ["part 1/first.ipynb", "part 2/second.ipynb"],
        ["first/first.ipynb", "second/second.ipynb"],
        ["work/first.ipynb", "scratch/ideas.ipynb"],
        ["work/first.ipynb", "data.zip"],
        ["Li first.ipynb", "second_Li_final.ipynb", "Copy of Li first.ipynb"],
        ["first_ann.ipynb", "second_solved.ipynb"],
        ["work/first.ipynb", "work/second mine.ipynb", "ideas.ipynb", "notes.ipynb"],
    ],
)
def test_a_learners_own_subfolders_are_not_learners(unit_class, take_in, tmp_path, paths):
    assert "Learners: 10 new" in take_in(save_zip(tmp_path, among_many("ann", paths)))


@pytest.mark.parametrize(
    ("folders", "late"),
    [
        (["late"], {"carl.ipynb": NOTEBOOK, "dora.ipynb": NOTEBOOK}),
        (["late"], {"carl.ipynb": NOTEBOOK, "dora.json": notebook("second")}),
        (["late"], {"carl first.ipynb": NOTEBOOK, "dora.ipynb": NOTEBOOK}),
        (["late", "later", "latest"], {"carl.ipynb": NOTEBOOK, "dora.ipynb": NOTEBOOK}),
    ],
)
def test_notebooks_named_after_learners_stop_the_import_until_the_advice_is_taken(
    unit_class, take_in, tmp_path, folders, late
):
    files = among_many("ann", ["first.ipynb"])
    for folder in folders:
        files |= under(f"{folder}/", late)
    with pytest.raises(CourseError, match="'late' may .* 'carl' and 'dora'.*student add"):
        take_in(download := save_zip(tmp_path, files))
    assert not placed(unit_class)
    with unit_class.gradebook() as gradebook:
        for folder in folders:
            gradebook.add_student(folder)
    take_in(download)
    assert placed(unit_class)["late"] == late


@pytest.mark.parametrize("folder", ["late", "Resubmissions", "old (2)"])
@pytest.mark.parametrize("path", ["carl.ipynb", "carl/first.ipynb", "first.ipynb"])
def test_a_folder_for_late_work_is_not_a_learner(unit_class, take_in, tmp_path, folder, path):
    with pytest.raises(CourseError, match="does not say whose work it holds.*student add"):
        take_in(save_zip(tmp_path, among_many(folder, [path])))
    assert not placed(unit_class)


def test_a_learner_may_rename_a_whole_set_of_notebooks(course_class, tmp_path):
    notebooks = sorted((course_class.release / "pca1").glob("0*.ipynb"))
    renamed = {f"hw{number}.ipynb": path.read_bytes() for number, path in enumerate(notebooks)}
    write_files(tmp_path, under("ann/", renamed) | {f"bo/{notebooks[0].name}": b""})
    reader = FolderReader("pca1", course_class.assignments(), set(), None)
    assert len(reader.uploads(list_folder(tmp_path).kept)) == 2
    (tmp_path / "ann" / "hw3.ipynb").write_bytes(renamed["hw0.ipynb"])
    with pytest.raises(CourseError, match="'ann' may hold"):
        reader.uploads(list_folder(tmp_path).kept)


def test_a_known_students_subfolders_are_theirs(unit_class, take_in, tmp_path):
    take_in(save_zip(tmp_path, under("ann/", A)))
    files = among_many("ann", ["home/first.ipynb", "lab/first.ipynb"])
    assert "Learners: 9 new, 1 updated" in take_in(save_zip(tmp_path, files, day=2))


@pytest.mark.parametrize("path", ["s1/", "s1/unit/", "late/s1/", "unit/s1/"])
def test_a_download_of_one_learner(unit_class, take_in, tmp_path, path):
    take_in(save_zip(tmp_path, under(path, A), name="late.zip"))
    assert placed(unit_class) == {"s1": A}


def test_a_whole_handout_is_one_learners(unit_class, take_in, tmp_path):
    own = ["first", "first-Copy1", "Copy of second", "practice", "colab/first", "colab/practice"]
    files = {f"{name}.ipynb": b"" for name in own}
    take_in(save_zip(tmp_path, under("s1/unit/", files)))
    assert placed(unit_class) == {"s1": files}


@pytest.fixture
def next_assignment(unit_class):
    (unit_class.source / "next").mkdir()
    shutil.copy(unit_class.source / "unit/first.ipynb", unit_class.source / "next/third.ipynb")
    update_class(unit_class)
    return {"third.ipynb": b"c"}


def test_canvas_ids_hold_across_assignments(unit_class, take_in, tmp_path, next_assignment):
    take_in(save_zip(tmp_path, canvas("oldname_11", 101, A)))
    take_in(save_zip(tmp_path, canvas("newname_11", 201, next_assignment)), assignment="next")
    assert names(unit_class) == {"oldname-11": "newname"}


def test_moodle_ids_and_names_do_not(unit_class, take_in, tmp_path, next_assignment):
    take_in(save_zip(tmp_path, moodle("Same Name", 21, A)))
    take_in(save_zip(tmp_path, moodle("Same Name", 21, next_assignment)), assignment="next")
    assert set(names(unit_class)) == {"same-name-21", "same-name-21-2"}


def test_worksheets_join_moodle_participants(unit_class, take_in, tmp_path, next_assignment):
    for assignment, ids, files in ("unit", (21, 22), A), ("next", (32, 31), next_assignment):
        people = [(id, "Same Name", f"{n}@example.invalid") for n, id in enumerate(ids)]
        sheet = save_csv(tmp_path / "sheet.csv", moodle_rows(people))
        download = {
            k: b"%d" % n for n, id in enumerate(ids) for k in moodle("Same Name", id, files)
        }
        take_in(save_zip(tmp_path, download), "--worksheet", sheet, assignment=assignment)
    assert placed(unit_class, "next") == {
        "same-name-21": {"third.ipynb": b"0", "timestamp.txt": b"2027-03-01 09:05:00"},
        "same-name-22": {"third.ipynb": b"1", "timestamp.txt": b"2027-03-01 09:05:00"},
    }


def test_another_assignments_download_is_refused(unit_class, take_in, tmp_path, next_assignment):
    with pytest.raises(CourseError, match="notebooks of next, not of unit"):
        take_in(save_zip(tmp_path, canvas("one_11", 201, next_assignment)))
    assert not placed(unit_class)


def test_anonymous_work_keeps_its_student_when_names_appear(unit_class, take_in, tmp_path):
    take_in(save_zip(tmp_path, canvas("anon_aB3xY", 101, A)))
    assert "1 as before" in take_in(save_zip(tmp_path, canvas("one_11", 101, A), day=2))
    assert names(unit_class) == {"anon-aB3xY": "one"}


def test_the_instructors_roster_is_used_and_kept(unit_class, take_in, tmp_path):
    with unit_class.gradebook() as gradebook:
        gradebook.add_student("s1", last_name="As Entered", lms_user_id="11")
        gradebook.add_student("Two-12")
    take_in(save_zip(tmp_path, canvas("one_11", 101, A) | canvas("two_12", 102, B)))
    assert placed(unit_class) == {"s1": A, "two-12-2": B}
    assert names(unit_class)["s1"] == "As Entered"


@pytest.mark.parametrize("first", [canvas("one_11", 101, A), moodle("One", 11, A)])
def test_a_folder_named_by_student_id_is_that_students(unit_class, take_in, tmp_path, first):
    take_in(save_zip(tmp_path, first))
    take_in(save_zip(tmp_path, under("one-11/", B), day=2))
    assert placed(unit_class) == {"one-11": B}


def test_an_id_made_from_a_folders_name_is_not_another_folders(unit_class, take_in, tmp_path):
    take_in(save_zip(tmp_path, under("Élève/", A)))
    take_in(save_zip(tmp_path, under("eleve/", B), day=2))
    assert placed(unit_class) == {"eleve": A, "eleve-2": B}


@pytest.mark.parametrize(
    "files", [canvas("one_11", 101, A), canvas("anon_aB3xY", 101, A), moodle("One", 21, A)]
)
def test_students_outlive_a_lost_record_of_attempts(unit_class, take_in, tmp_path, files):
    take_in(download := save_zip(tmp_path, files))
    before = names(unit_class)
    with unit_class.store() as db:
        db.execute("DELETE FROM pca_learner")
    take_in(download)
    assert names(unit_class) == before


@pytest.mark.parametrize(
    "text",
    [
        "Sep 24, 2024 926 PM",
        "24 September, 2024 2126",
        "24 sep. 2024 2126",
        "24 sept. 2024 21 h 26",
        "24 de septiembre de 2024 926 p. m.",
        "Dienstag, 24. September 2024, 21:26",
        "2024年 09月 24日(火曜日) 21:26",
    ],
)
def test_a_time_in_any_language(text):
    assert str(read_time(text)) == "2024-09-24 21:26:00"


@pytest.mark.parametrize(
    ("name", "late"),
    [("x.ipynb", False), ("Late Submission - x.ipynb", True), ("En retard - x.ipynb", None)],
)
def test_ilias_marks_late_files(unit_class, take_in, tmp_path, name, late):
    take_in(save_zip(tmp_path, ilias("Li_Bo_bl_42", A | {name: b""})))
    assert learner(unit_class, "li-bo-42").late is late


def test_seeded_classes_are_sorted_rightly_or_refused():
    """Names and files with numbers and separators in them, as each LMS would write them."""
    rng, refused = random.Random(0), 0
    files = ["first.ipynb", "10_own.ipynb", "12345678_first.ipynb", "a - b.ipynb", "x_1_2_y.py"]
    forms = [
        lambda n, own: canvas(f"{rng.choice(['ann', f'team_{n % 90 + 1}'])}_{n}", n * 100, own),
        lambda n, own: moodle(rng.choice(["Ann Li", "Team 1"]), n, own, rng.choice("/_")),
        lambda n, own: brightspace(
            n, "A-B Li", "May 1, 2027 900 AM", own, rng.choice(["/", " - "])
        ),
        lambda n, own: ilias(f"Li_Ann_{rng.choice(['u_1', '4711'])}_{n}", own),
    ]
    for form in forms * 50:
        ids = rng.sample(range(1000, 9999), rng.randint(1, 4))
        owners = {}
        for n in ids:
            owners |= form(n, dict.fromkeys(rng.sample(files, rng.randint(1, 3)), str(n)))
        entries = [Entry(name, tuple(name.split("/")), 0, 0, io.BytesIO) for name in owners]
        try:
            uploads = uploads_by_lms(entries, {"first.ipynb"}, set())
        except CourseError:
            refused += 1
            continue
        assert {e.label: each.identity.key for each in uploads for e in each.entries} == owners
    assert refused < 20


def test_any_name_becomes_a_safe_and_distinct_one():
    rng, places, ids, paths = random.Random(0), Places(), set(), set()
    pieces = [*'aAé学 .*?[]+,:/\\"\n\0\udcff', "con", "NUL", "..", "x" * 90, "e\u0301"]
    for _ in range(1500):
        parts = [
            "".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3))
        ]
        student_id, place = new_student_id(parts[0], ids), places.claim(parts)
        assert re.fullmatch(r"[A-Za-z0-9][\w.@-]{0,70}", student_id, re.ASCII)
        for name in student_id, *place.split("/"):
            assert not re.search(r'[\\:*?"\n\0]|^\.|[. ]$|^(con|nul)(\.|$)', name, re.IGNORECASE)
            assert 0 < len(name.encode()) < 150
        assert student_id.lower() not in ids and place.casefold() not in paths
        ids.add(student_id.lower())
        paths.add(place.casefold())
    assert not paths & {path.rpartition("/")[0] for path in paths}
