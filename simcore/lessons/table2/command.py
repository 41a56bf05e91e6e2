import simcore
from simcore.teaching.command import StudyCommand

HELP = "The Table 2 fallacy, by least squares.\n\nThe defaults are the published design."
COMMANDS = [StudyCommand("table2", lambda: simcore.Table2, HELP)]
