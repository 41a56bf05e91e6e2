import simcore
from simcore.teaching.command import StudyCommand

HELP = "AIPW, TMLE, regression and IPW with right and wrong models.\n\nBy default n is 500, or 1000 for Kang-Schafer."
COMMANDS = [StudyCommand("double-robust", lambda: simcore.DoubleRobust, HELP)]
