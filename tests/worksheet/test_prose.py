"""Short solutions, mostly in pairs of a sound one and the nearest faulty one."""

import json
from pathlib import Path

import pytest
from support import statuses

import symkern as sk

CASES = [
    json.loads(line) for line in Path(__file__).with_name("prose.jsonl").read_text().splitlines()
]
AGAINST = {"wrong", "gap"}


def texts(expected):
    found = [case["text"] for case in CASES if case["expect"] == expected]
    return pytest.mark.parametrize("text", found)


@texts("ok")
def test_a_sound_text_is_ok(text):
    report = sk.check_proof(text, 200)
    assert report.ok, report


@texts("fault")
def test_a_fault_is_marked(text):
    assert statuses(text) & AGAINST


@texts("not ok")
def test_a_doubtful_text_does_not_pass(text):
    assert not sk.check_proof(text, 200).ok


@texts("no alarm")
def test_a_sound_text_has_no_mark_against_it(text):
    assert not statuses(text) & AGAINST
