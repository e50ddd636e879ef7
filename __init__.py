"""Cross-study validation of omics classifiers. See `crossstudy.methods` and `.harness`."""

import time

IMPORTED_AT = time.time()  # A source file that is saved later may differ from the code that runs.
