"""The image's health check, `python -m simcore.cli.health`: it fails unless this container's server answers."""

import sys
from urllib.request import ProxyHandler, build_opener

from simcore.runtime.folders import address_file

if __name__ == "__main__":
    direct = build_opener(ProxyHandler({}))  # Docker passes its own proxy settings into containers
    try:
        direct.open(f"{address_file().read_text('utf-8')}_stcore/health").close()
    except OSError as error:
        sys.exit(f"The dashboard does not answer: {error}")
