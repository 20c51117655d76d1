import shutil

import pytest

from evolvelab.core.errors import InputError, Refused
from evolvelab.core.parallel import side_by_side

DOCX, XLSX, PDF, PNG = (f"/testbed/data/a.{suffix}" for suffix in ("docx", "xlsx", "pdf", "png"))
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")


def make_image(do, text):
    do("word.create_new_file", file_path=DOCX)
    do("word.write_to_file", file_path=DOCX, contents=text)
    do("word.convert_to_pdf", word_file_path=DOCX, pdf_file_path=PDF)
    do("pdf.convert_to_image", pdf_file_path=PDF, image_file_path=PNG)


def test_cells_keep_numbers_and_ids_and_deleting_one_moves_nothing(episode):
    do = episode()
    do.sheet("x", 1, ["3.50"], "007", "1,000")
    do("excel.delete_cell", file_path=XLSX, row_idx="1", column_idx=1)
    cells = "(1, 1): [Empty Cell]\t(1, 2): 1\t(1, 3): 3.5\t(1, 4): 007\t(1, 5): 1,000\t\n"
    assert do("excel.read_file", file_path=XLSX) == cells
    do("excel.convert_to_pdf", excel_file_path=XLSX, pdf_file_path=PDF)
    assert do("pdf.read_file", pdf_file_path=PDF).split() == ["1", "3.5", "007", "1,000"]


def test_text_survives_from_word_to_a_pdf_of_many_pages_and_back(episode):
    do, text = episode(), " ".join(f"café{number}" for number in range(1000))
    make_image(do, f'"{text}"')
    do("pdf.convert_to_word", pdf_file_path=PDF, word_file_path="/testbed/data/b c.docx")
    assert do("word.read_file", file_path="/testbed/data/b c.docx").split() == text.split()


def test_events_are_created_listed_and_deleted(episode):
    do = episode()
    for day in (1, 2):
        times = {"time_start": f"2024-05-0{day} 10:00:00", "time_end": f"2024-05-0{day} 11:00:00"}
        do("calendar.create_event", user="Kim", summary="Tea, cake", **times)
    do("calendar.delete_event", user="Kim", summary="Tea, cake")
    listed = do("calendar.list_events", username="Kim")
    assert listed == "Summary: Tea, cake\nStart: 2024-05-02 10:00:00\nEnd: 2024-05-02 11:00:00"
    assert "DTSTART:20240502T100000\nDTEND:20240502T110000\nDTSTAMP:20200501" in do.shell("cat /testbed/calendar/*")


def test_an_email_lands_in_both_mailboxes_whatever_its_subject(episode):
    do, body = episode(), "Grüße " * 30 + "end"
    do("email.send_email", sender="Kim@x.org", recipient="Zoë Lee", subject="../1/2 Café\nnews", content=body)
    assert do.shell("find /testbed -type f").splitlines() == [
        f"/testbed/emails/{name}/.._1_2 Café news.eml" for name in ("Kim", "Zoë Lee")
    ]
    assert do("email.list_emails", username="Kim").endswith(f"Content: {body[:20]}")
    read = do("email.read_email", username="Zoë Lee", email_id=".._1_2 Café news")
    assert read == f"From: Kim@example.com\nTo: Zoë Lee@example.com\nSubject: ../1/2 Café news\nContent: {body}"


def test_the_llm_app_asks_the_runs_model_for_fifty_tokens(episode):
    do = episode()
    assert do("llm.complete_text", prompt="Capital of France?") == "Paris"
    assert do.model.prompts[0].max_tokens == 50


@needs_tesseract
def test_ocr_reads_an_image_and_refuses_a_blank_one(episode):
    do = episode()
    make_image(do, "THE OFFICE IS CLOSED ON MONDAY")
    assert "MONDAY" in do("ocr.recognize_file", file_path=PNG)
    make_image(do, "")
    with pytest.raises(Refused, match="No text"):
        do("ocr.recognize_file", file_path=PNG)


def test_a_missing_tesseract_gives_the_install_command(episode, monkeypatch):
    do = episode()
    make_image(do, "text")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="apt install tesseract-ocr"):
        do("ocr.recognize_file", file_path=PNG)


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("excel.read_file", {"file_path": "/testbed/data/t"}, "not a readable Excel"),
        ("word.read_file", {"file_path": "/testbed/data/t"}, "not a readable Word"),
        ("pdf.read_file", {"pdf_file_path": "/testbed/data/t"}, "not a readable PDF"),
        ("pdf.convert_to_image", {"pdf_file_path": "/testbed/data/t", "image_file_path": PNG}, "not a readable PDF"),
        ("ocr.recognize_file", {"file_path": "/testbed/data/t"}, "not a readable image"),
        ("excel.create_new_file", {"file_path": XLSX}, "already exists"),
        ("excel.set_cell", {"file_path": XLSX, "row_idx": 0, "column_idx": 1, "text": ""}, "row_idx must be"),
        ("excel.set_cell", {"file_path": XLSX, "row_idx": 1, "column_idx": 1, "text": "\0"}, "control character"),
        ("excel.read_file", {"path": XLSX}, "no argument path"),
        ("excel.read_file", {"file_path": None}, "needs file_path"),
        ("word.create_new_file", {"file_path": "/testbed/new/a.docx"}, "^/testbed/new/a.docx: No such file"),
        ("word.write_to_file", {"file_path": DOCX, "contents": ""}, "no file"),
        ("calendar.create_event", {"user": "K", "summary": "", "time_start": "9am", "time_end": ""}, "YYYY-MM-DD"),
        ("calendar.delete_event", {"user": "Kim", "summary": "Tea"}, "no event"),
        ("email.list_emails", {"username": ".."}, "cannot be used as a name"),
        ("email.read_email", {"username": "Kim", "email_id": "x"}, "no email"),
    ],
)
def test_a_bad_action_is_refused_with_the_reason(episode, tool, arguments, reason):
    do = episode(files={"testbed/data/t": b"plain text"})
    do.sheet()
    with pytest.raises(Refused, match=reason):
        do(tool, **arguments)


def test_five_identical_actions_end_the_episode(episode):
    do, ended = episode(), []
    for _ in range(5):
        do.shell("echo finish_task")
        ended.append(do.environment.done)
    assert ended == [False] * 4 + [True]


def test_episodes_side_by_side_see_only_their_own_files(episode):
    def work(number):
        do = episode()
        make_image(do, f"episode {number}")
        return do("pdf.read_file", pdf_file_path=PDF).strip()

    assert side_by_side(work, range(4)) == [f"episode {number}" for number in range(4)]
