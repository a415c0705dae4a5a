"""Fuzz the readers and the patterns, guided by coverage. It needs atheris.

python -m benchmarks.fuzz [-max_total_time=SECONDS] [other options of libFuzzer]

An input's first two bytes choose a valid file, or a member of a zip, and the rest
takes its place. An input that fails is kept, and runs again if it is named.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["annotator", "modeling"]):
    from tests.fuzz import targets

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "benchmarks" / "results" / "fuzz"
SAMPLES = ROOT.parent / "shared" / "formats"
LARGEST_SEED = 8000
PATTERNS = [rb"(?i)\b[A-Z]\w+(?= went)", rb"(\d{2}){1,2}|\p{L}+\K,"]


def seeds():
    """(check, valid content) for each thing that can be replaced."""
    samples = [path for path in SAMPLES.glob("*/*") if path.parent.name != "licences"]
    files = [
        *targets.valid_files(),
        *(
            (p.name, t, p.read_bytes())
            for p in sorted(samples)
            for t in targets.TASKS[::2]
        ),
    ]
    for name, task, content in files:
        members = targets.members_of(content)
        for member in filter(is_read, members):
            if len(members[member]) <= LARGEST_SEED or not member:
                yield (
                    file_check(name, task, members, member),
                    members[member][:LARGEST_SEED],
                )
    for pattern in PATTERNS * 10:
        yield pattern_check, pattern


def is_read(member):
    return not any(word in member for word in ("theme", "docProps", "ettings", "font"))


def file_check(name, task, members, member):
    return lambda content: targets.assert_clean(
        targets.with_member(members, member, content), name, task
    )


def pattern_check(content):
    targets.assert_matches_or_refuses(content.decode(errors="ignore"))


def main():
    checks = []
    (corpus := RESULTS / "corpus").mkdir(parents=True, exist_ok=True)
    for number, (check, content) in enumerate(seeds()):
        checks.append(check)
        (corpus / f"seed-{number}").write_bytes(number.to_bytes(2) + content)

    def run(data):
        checks[int.from_bytes(data[:2]) % len(checks)](data[2:])

    named = [argument for argument in sys.argv[1:] if not argument.startswith("-")]
    defaults = ["-seed=1", "-max_total_time=60", "-timeout=60", "-print_final_stats=1"]
    options = [*defaults, f"-artifact_prefix={RESULTS}/", *sys.argv[1:]]
    atheris.Setup([sys.argv[0], *options, *([] if named else [str(corpus)])], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
