"""What panels and claims read."""

from collections.abc import Mapping

import pandas as pd

Tables = Mapping[str, pd.DataFrame]
