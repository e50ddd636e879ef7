import sys

from .cli.main import main

if __name__ == "__main__":
    # `python -m` puts the working directory first, and that may be a folder from anyone.
    if sys.argv[1:2] in (["report"], ["rerun"]) and not sys.flags.safe_path:
        del sys.path[0]
    main()
