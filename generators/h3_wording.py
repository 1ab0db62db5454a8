"""The sentences from which the third assignment's briefs are made."""

from math import inf

# How a cause moves the sensors, by the name of its pattern.
PATTERN_WORDS = {
    "level": [
        "raises every reading by about the same amount",
        "lowers the readings of all the sensors about equally",
        "moves the readings of all the sensors in the same direction",
    ],
    "halves": [
        "raises the readings in the first half of the line, and lowers those in the second half",
        "lowers the readings before the middle of the line, and raises those after it",
        "moves the readings of the low-numbered sensors in one direction, and those of the "
        "high-numbered sensors in the opposite direction",
    ],
    "middle": [
        "raises the readings in the middle of the line, and lowers those near both ends",
        "raises the readings in the first and fourth quarters of the line, and lowers those in "
        "the second and third",
        "moves the readings at both ends of the line in one direction, and those at its centre in "
        "the opposite direction",
    ],
    "quarters": [
        "raises the readings in the first and third quarters of the line, and lowers those in the "
        "second and fourth",
        "divides the line into four equal blocks, whose readings go down, up, down and up",
        "moves the readings in the second and fourth quarters of the line in one direction, and "
        "the other readings in the opposite direction",
    ],
    "alternate": [
        "raises the readings of the odd-numbered sensors, and lowers those of the even-numbered "
        "sensors",
        "moves each sensor's reading in the opposite direction to those of both of its neighbours",
        "lowers one reading, raises the next, and so on along the line",
    ],
    "pairs": [
        "raises two readings, lowers the next two, and so on along the line",
        "moves the readings of sensors 1, 2, 5, 6, 9, 10 and so on in one direction, and the "
        "other readings in the opposite direction",
        "moves the readings in pairs of neighbours, with each pair in the opposite direction to "
        "the next pair",
    ],
}

_SPLIT = "Split the known rows at random into training rows and test rows."
_REPORT = "Report its error on the test rows."

# Plans in which the rows that measure the error help to make the model, with how they do.
LEAKING_PLANS = {
    "Standardise all the known rows, and run one PCA on all of them. Then cross-validate a "
    "regression of the response on the scores of the first three components. Report the "
    "cross-validated error.": "the PCA used the held-out rows",
    f"{_SPLIT} Fit PCR on the training rows for every k. Keep the model that predicts the test "
    f"rows best. {_REPORT}": "the test rows were used to choose k",
    "Using all the known rows, find the eight sensors that are most correlated with the response. "
    f"{_SPLIT} Fit PCR with those sensors and k = 3 on the training rows. "
    f"{_REPORT}": "the test rows helped to choose the sensors",
    "Fit PCR with k = 5 on all the known rows. Then choose a quarter of those rows at random as "
    "test rows. Report the model's error on them.": "the model was fitted to the test rows",
    "Copy every known row, so that each appears twice in the table. Split this longer table at "
    "random into training rows and test rows. Fit PCR with k = 5 on the training rows. "
    f"{_REPORT}": "the model was fitted to copies of test rows",
    "Choose k by cross-validation on all the known rows. Then split those rows at random into "
    "training rows and test rows. Fit PCR with that k on the training rows. "
    f"{_REPORT}": "the test rows helped to choose k",
    f"{_SPLIT} Fit two PCR models with k = 4 on the training rows, one with standardising and one "
    "without. Keep the model that has the smaller error on the test rows, and report that "
    "error.": "the test rows were used to choose between two models",
    "Standardise each sensor with its mean and standard deviation over all the known rows. "
    f"{_SPLIT} Using only the training rows, run PCA and fit a regression of the response on the "
    "scores of the first four components. "
    f"{_REPORT}": "the means and standard deviations came partly from the test rows",
}

SOUND_PLANS = [
    f"{_SPLIT} Choose k by cross-validation on the training rows. Fit PCR with that k on the "
    f"training rows. {_REPORT}",
    "Decide on k = 3 before seeing the data. Cross-validate PCR on all the known rows. For each "
    "fold, standardise and run PCA again, using only the other folds. Report the cross-validated "
    "error.",
    f"{_SPLIT} Choose k from a scree plot of the training rows, and fit PCR on them. Calculate the "
    "scores of the test rows with the training rows' means, standard deviations and loadings. "
    "Report the model's error on the test rows.",
    f"{_SPLIT} Using the training rows, find the eight sensors that are most correlated with the "
    f"response. Fit PCR with those sensors and k = 3 on the training rows. {_REPORT}",
    "Split the known rows into five folds. For each fold, choose k and fit PCR using only the "
    "other four folds, and then predict that fold. Report the error of those predictions.",
    f"{_SPLIT} Fit PCR with k = 5 on the training rows. {_REPORT} Afterwards, fit it again on all "
    "the known rows, for future use.",
    f"Divide every reading in all the known rows by 1000, to change its unit. {_SPLIT} Fit PCR "
    f"with k = 4 on the training rows. {_REPORT}",
    f"{_SPLIT} Using only the training rows, cross-validate two PCR models with k = 4, one with "
    "standardising and one without. Keep the model that has the smaller cross-validated error, "
    f"and fit it on the training rows. {_REPORT}",
]

# A client's need, with how many times the largest allowed RMSE its figure is. The `other` figure
# is one that does not apply.
TOLERANCE_WORDS = {
    "can accept a root mean squared error of up to {figure}. Its old contract, which has ended, "
    "allowed a root mean squared error of up to {other}.": 1,
    "first asked for a root mean squared error of at most {other}, but later changed that number "
    "to {figure}.": 1,
    "has seen another laboratory advertise a root mean squared error of {other}. The client "
    "itself needs a root mean squared error of {figure} or less.": 1,
    "needs 19 of every 20 predictions to differ from the true value by at most {figure}. It "
    "considered changing that distance to {other}, but decided not to.": 2,
    "allows a serious error in one of every 20 predictions. In the past, it called an error "
    "serious if it was larger than {other}. Now it calls an error serious if it is larger than "
    "{figure}.": 2,
    "now uses a method whose root mean squared error is {figure}. It will accept a new method "
    "only if that method's root mean squared error is half as large, or smaller.": 2,
    "now uses a method whose root mean squared error is {figure}. Your method is cheaper, so the "
    "client will accept a root mean squared error that is up to twice as large.": 0.5,
}

# What the laboratory wants, by the side of the limit.
SIDE_WORDS = {
    1: [
        "A sample is suitable if its true `{response}` is above {limit}.",
        "A sample is unsuitable if its true `{response}` is below {limit}, and otherwise suitable.",
        "To be suitable, a sample's true `{response}` must be at least {limit}.",
    ],
    -1: [
        "A sample is suitable if its true `{response}` is below {limit}.",
        "A sample is unsuitable if its true `{response}` is above {limit}, and otherwise suitable.",
        "To be suitable, a sample's true `{response}` must be at most {limit}.",
    ],
}

# Its attitude to the two mistakes, by the sign of the margin that follows from it.
RISK_WORDS = {
    1: [
        "Picking an unsuitable sample would be very costly, while rejecting a suitable one costs "
        "little.",
        "It can afford to reject some suitable samples, but it must avoid picking an unsuitable "
        "one.",
        "It pays a large penalty for each unsuitable sample that it picks, and loses almost "
        "nothing by rejecting a suitable one.",
    ],
    0: [
        "Picking an unsuitable sample costs it just as much as rejecting a suitable one.",
        "It wants as few mistakes as possible, and both kinds of mistake matter equally to it.",
        "Rejecting a suitable sample is no worse, and no better, than picking an unsuitable one.",
    ],
    -1: [
        "Rejecting a suitable sample would be very costly, while picking an unsuitable one costs "
        "little.",
        "It can afford to pick some unsuitable samples, but it must avoid rejecting a suitable "
        "one.",
        "It loses a lot of money for each suitable sample that it rejects. If it picks an "
        "unsuitable one, that mistake is cheap to correct later.",
    ],
}

# When a prediction is needed, in hours after the sample arrives.
DEADLINE_WORDS = {
    "one hour after the sample arrives": 1,
    "when the delivery driver leaves, 60 minutes after the sample arrives": 1,
    "two days after the sample arrives": 48,
    "for a report that is sent 48 hours after the sample arrives": 48,
    "two weeks after the sample arrives": 336,
    "when the sample leaves the laboratory, 14 days after it arrives": 336,
}

# How the laboratory gets a record, and how many hours after the sample arrives.
RECORD_WORDS = {
    "is written on the note that comes with each sample": 0,
    "is measured by the supplier, who sends the value a week before the sample arrives": 0,
    "needed a month-long test in the past, but an instrument now gives the same value as soon as "
    "the sample arrives": 0,
    "comes from a test that takes ten minutes": 0.2,
    "is measured by another company, which reports the value after 20 minutes": 0.3,
    "is measured at the same moment as the sensors are read, when the sample arrives": 0,
    "comes from a test that takes six hours": 6,
    "comes from a test that takes 24 hours": 24,
    "is measured when the sample arrives, but the value is not reported until a day later": 24,
    "takes five minutes to measure, but the sample must first be stored for five days": 120,
    "is measured by another company, which reports the value after a week": 168,
    "comes from a test that takes a month": 720,
    "is measured by the supplier when the sample arrives, and is reported six weeks later": 1008,
    "comes from a quick calculation that needs the result of the costly measurement": inf,
    "was measured as soon as each sample arrived, with a borrowed instrument that has been "
    "returned and will not be replaced": inf,
    "can be obtained only by making the costly measurement": inf,
    "took only a minute to measure, but that test has now been stopped permanently": inf,
}
