import sys

from mirlib.cli import main

sys.exit(main())
