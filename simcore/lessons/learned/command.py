import simcore
from simcore.teaching.command import StudyCommand

HELP = (
    "AIPW, TMLE and the plug-in with learned models, cross-fitted or not.\n\nThe plug-in (regression) has no interval."
)
COMMANDS = [StudyCommand("learned", lambda: simcore.Learned, HELP)]
