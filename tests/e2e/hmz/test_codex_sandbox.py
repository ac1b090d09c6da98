"""codex's own sandbox nests inside hmz's fence."""


def test_a_command_reads_at_every_level_that_may_read(hmz):
    (hmz.work / "note.txt").write_text("read")
    script = [{"steps": [{"shell": "cat note.txt"}, {"say": {"template": "{output}"}}], "times": 20}]
    run = hmz.call([*hmz.wrapper(script), *hmz.command("levels", "codex")])
    readers = {level: said for level, said in run.saw if not level.startswith("none-")}
    assert {level.partition("-")[0] for level in readers} == {"read", "all"}
    assert set(readers.values()) == {"read"}
