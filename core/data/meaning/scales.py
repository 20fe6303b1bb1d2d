"""The order of labels that are words: agreement, frequency, size, months and the like.

Each function takes `folded` labels and gives their ranks, or None if they are not all on one scale.
"""

import re
from collections.abc import Iterable, Sequence

from core.data.meaning.labels import folded
from core.data.reading.types.dates import MONTHS

Ranks = list[float] | None


def _ladder(rungs: str) -> dict[str, float]:
    """Rungs are parted by "<", and the synonyms on one rung by commas."""
    return {folded(word): rank for rank, rung in enumerate(rungs.split("<")) for word in rung.split(",")}


_WEEKDAYS = _ladder(
    "monday, montag, lundi, lunes, lunedì, maandag, segunda < tuesday, dienstag, mardi, martes, martedì, dinsdag, "
    "terça < wednesday, mittwoch, mercredi, miércoles, mercoledì, woensdag, quarta < thursday, donnerstag, jeudi, "
    "jueves, giovedì, donderdag, quinta < friday, freitag, vendredi, viernes, venerdì, vrijdag, sexta < saturday, "
    "samstag, samedi, sábado, sabato, zaterdag < sunday, sonntag, dimanche, domingo, domenica, zondag"
)
_CYCLES = (
    MONTHS,
    {day[:length]: rank for day, rank in _WEEKDAYS.items() for length in (3, 4, 5, len(day))}
    | {f"{day}-feira": rank for day, rank in _WEEKDAYS.items()},
    _ladder("mo < tu, di < we, mi < th, do < fr < sa < su, so"),
    _ladder("spring < summer < autumn, fall < winter"),
    _ladder("early morning < morning < midday, noon < afternoon < evening < night < late night"),
)
_RISING = tuple(
    map(
        _ladder,
        (
            "never, not at all < almost never, hardly ever, very rarely < rarely, seldom < occasionally, "
            "once in a while < sometimes, some of the time < about half the time < often, frequently, regularly "
            "< very often, very frequently < usually, most of the time, mostly < almost always, nearly always "
            "< always, all the time, all of the time",
            "never < rarely, less often < yearly, annually, once a year < a few times a year, several times a year "
            "< quarterly < less than monthly, less than once a month < monthly, once a month < fortnightly, "
            "a few times a month, several times a month < less than once a week < weekly, once a week "
            "< twice a week < a few times a week, several times a week < most days, almost daily < daily, "
            "every day, once a day < several times a day < hourly",
            "none, not at all, nothing < very little < a little, little, few, slightly < some, somewhat "
            "< moderately, a moderate amount < quite a bit, quite a lot < a lot, much, many, very < very much, "
            "a great deal < extremely, completely, all",
            "terrible, awful < very poor, very bad < poor, bad < below average < fair < average, ok, okay, neutral, "
            "acceptable, satisfactory, adequate, medium < above average < good < very good < great < excellent "
            "< outstanding, exceptional",
            "none, no, zero < lowest, minimal, negligible, trivial < very low, vlow < low, lo, minor, mild, slight, "
            "light < below average, medium low, lower middle, low medium < medium, med, mid, middle, moderate, "
            "normal, average < above average, medium high, upper middle < high, hi, major, serious, heavy "
            "< very high, vhigh < severe, highest, urgent < very severe < critical, extreme < blocker, fatal",
            "xxs, 2xs < xs, extra small, x small, very small, tiny, micro < s, small < m, medium, med, mid, midsize "
            "< l, large, big < xl, extra large, x large, very large, huge < xxl, 2xl, xx large < xxxl, 3xl < 4xl",
            "lower, working < lower middle < middle < upper middle < upper",
            "none, no schooling < primary, elementary < less than high school, lt high school, some high school, "
            "middle school < secondary, high school, high school graduate < some college < associate, "
            "junior college < college < tertiary, university, bachelor, bachelors, bachelor's, undergraduate "
            "< graduate < postgraduate, post graduate, master, masters, master's < phd, doctorate, doctoral, doctor",
            "none < basic < bronze < silver < gold < platinum < diamond",
            "beginner, novice < intermediate < advanced < expert",
            "intern < entry < junior < mid, mid level < senior < lead < principal < executive",
            "infant, baby < toddler < child < teen, teenager, adolescent < young, youth, young adult < adult "
            "< middle aged, middle age, middle < senior, old, elderly",
            "underweight < normal, normal weight, healthy < overweight < obese",
            "freezing < cold < cool < mild < warm < hot",
            "short < medium < long, tall",
            "detractor < passive < promoter",
            "nie < selten < manchmal, gelegentlich < oft, häufig < sehr oft < immer",
            "jamais < rarement < parfois < souvent < toujours",
            "nunca < casi nunca < rara vez, raramente < a veces, às vezes < a menudo, frequentemente < casi siempre "
            "< siempre, sempre",
            "sehr niedrig, très faible, muy bajo < niedrig, gering, faible, bas, bajo, baja, baixo, baixa, basso, "
            "bassa, laag < mittel, moyen, moyenne, medio, media, gemiddeld < hoch, élevé, élevée, haut, alto, alta, "
            "hoog < sehr hoch, très élevé, muy alto",
            "klein, petit, pequeño, piccolo < mittel, moyen, mediano, medio < groß, grand, grande, groot",
            "stimme überhaupt nicht zu, stimme gar nicht zu < stimme nicht zu < stimme eher nicht zu < neutral, "
            "teils/teils, weder noch < stimme eher zu < stimme zu < stimme voll zu, stimme voll und ganz zu",
            "pas du tout d'accord < pas d'accord < plutôt pas d'accord < neutre < plutôt d'accord < d'accord "
            "< tout à fait d'accord",
            "totalmente en desacuerdo, muy en desacuerdo < en desacuerdo < neutral, ni de acuerdo ni en desacuerdo "
            "< de acuerdo < muy de acuerdo < totalmente de acuerdo",
        ),
    )
)
_LISTED = (
    _ladder("first < second < third < fourth < fifth < sixth < seventh < eighth < ninth < tenth"),
    _ladder("freshman < sophomore < junior < senior"),
    _ladder("i < ii < iii < iv < v < vi < vii < viii < ix < x"),
)

_DEGREES = {
    word: degree
    for degree, words in {
        -5: "not at all",
        -1.5: "not very, not so, not too, not that",
        1: "slightly, a little, a bit, mildly",
        2: "somewhat, tend to, rather, probably, partly",
        2.5: "moderately, fairly, mostly",
        3.5: "quite",
        4: "very, highly, much",
        5: "strongly, extremely, completely, totally, definitely, fully",
    }.items()
    for word in words.split(", ")
}
_PLAIN_DEGREE = 3
_DEGREE = "|".join(sorted(_DEGREES, key=len, reverse=True))
_GRADED = re.compile(rf"(?:(?P<before>{_DEGREE}) )?(?P<stem>.+?)(?: (?P<after>{_DEGREE}))?")
_NEUTRAL = re.compile(
    r"neutral|neither.*|undecided|indifferent|mixed|(about )?(the )?same|no change|unchanged|average|ok(ay)?"
    r"|maybe|possibly|might or might not"
)
_OPPOSITES = dict(
    pair.split(":")
    for pair in (
        "bad:good",
        "poor:good",
        "difficult:easy",
        "hard:easy",
        "negative:positive",
        "worse:better",
        "oppose:support",
        "weak:strong",
        "slow:fast",
        "sad:happy",
        "no:yes",
        "not:yes",
        "false:true",
        "decreased:increased",
    )
)
_NEGATED = re.compile(r"not |dis|un|in|im|ir")


def on_cycle(labels: Sequence[str]) -> Ranks:
    return _on_any(_CYCLES, labels)


def rising(labels: Sequence[str]) -> Ranks:
    spaced = [label.replace("-", " ") for label in labels]
    return _on_any(_RISING, spaced) or _graded(spaced) or _on_any(_RISING, _without_shared_words(spaced))


def listed(labels: Sequence[str]) -> Ranks:
    """Ordinals, where the first may be the best or the least."""
    return _on_any(_LISTED, _without_shared_words(labels))


def _on_any(ladders: Iterable[dict[str, float] | dict[str, int]], labels: Sequence[str]) -> Ranks:
    for ladder in ladders:
        ranks = [float(ladder[label]) for label in labels if label in ladder]
        if len(set(ranks)) == len(labels):
            return ranks
    return None


def _without_shared_words(labels: Sequence[str]) -> list[str]:
    """ "low risk" and "high risk" give "low" and "high"."""
    shared = set.intersection(*(set(label.split()) for label in labels))
    return [" ".join(word for word in label.split() if word not in shared) for label in labels]


def _graded(labels: Sequence[str]) -> Ranks:
    """Degrees of any one word and of its opposite: "very unlikely", "neutral", "somewhat likely"."""
    parsed = {}
    for label in labels:
        if not _NEUTRAL.fullmatch(label) and (match := _GRADED.fullmatch(label)):
            stem = (
                "yes" if match["stem"] in _DEGREES else match["stem"]
            )  # "Definitely", beside "Probably not".
            degree = match["before"] or match["after"] or match["stem"]
            parsed[label] = stem, _DEGREES.get(degree, _PLAIN_DEGREE)
    stems = {stem for stem, _ in parsed.values()}
    positive = next((each for each in stems if all(_sign(stem, each) for stem in stems)), None)
    if positive is None or (stems == {"yes", "no"} and len(parsed) == 2):
        return None
    rank = {label: degree * _sign(stem, positive) for label, (stem, degree) in parsed.items()}
    ranks = [float(rank.get(label, 0)) for label in labels]
    return ranks if len(set(ranks)) == len(labels) else None


def _sign(stem: str, positive: str) -> int:
    """1 for the word itself, -1 for its opposite, and 0 for any other."""
    if stem == positive:
        return 1
    is_negated = stem.endswith(positive) and _NEGATED.fullmatch(stem.removesuffix(positive))
    return -1 if is_negated or _OPPOSITES.get(stem) == positive else 0
