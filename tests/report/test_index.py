import random

from emulators.report.index import EventIndex


def test_it_finds_what_reading_every_event_finds():
    chance, index, journal = random.Random(1), EventIndex(), []

    def text(longest):
        return "".join(chance.choices("abc ", k=chance.randrange(longest)))

    for _ in range(600):
        journal.append({"event": chance.choice(["say", "think"]), "text": text(12), "turn": chance.randrange(9)})
        wanted, turn = text(7), chance.randrange(9)
        matching = (one for one in journal if one["event"] == "say" and wanted in one["text"] and one["turn"] == turn)
        assert index.first(journal, "say", {"text": wanted, "turn": turn}) is next(matching, None)
