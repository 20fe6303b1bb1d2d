import random

from views.names import SHOWN, told_apart


def test_questions_that_begin_alike_lead_with_what_differs():
    ask = "How satisfied are you with the"
    labels = told_apart(
        [f"{ask} price?", f"{ask} packaging?", "age", "A long question that stands by itself"]
    )
    assert list(labels.values()) == [
        f"…price? ({ask}…)",
        f"…packaging? ({ask}…)",
        "age",
        "A long question that stands by itself",
    ]


def test_the_visible_part_of_a_label_differs_within_any_battery_of_questions():
    rng = random.Random(0)
    for _ in range(200):
        stems = [" of the delivery of your last order", " of the staff whom you met in the shop", "_x" * 15]
        names = {f"Please rate the quality{rng.choice(stems)}" for _ in range(2)}
        names |= {f"{rng.choice(sorted(names))} [{place}]" for place in range(rng.randrange(12))}
        labels = told_apart(sorted(names))
        assert len({label[:SHOWN] for label in labels.values()}) == len(names), labels
