"""Labelling 80 texts, each named by its first word, on a real server."""

from tests.server import wait_until


def label_a_demo(server, answers):
    server.post_form("/projects/new/", name="Inbox", kind="classify", labels="yes\nno")
    rows = "\n".join(f"{word} number {n}" for n in range(40) for word in ["yes", "no"])
    server.api("POST", "projects/1/imports/", files={"file": ("texts.txt", rows)})
    for _ in range(answers):
        answer_one(server)


def answer_one(server):
    lease = wait_until(lambda: server.api("POST", "projects/1/next/"))
    body = {"passage": lease["passage"], "labels": [lease["text"].split()[0]]}
    server.api("POST", "projects/1/answers/", json=body)
