from .generic import bars as bars
from .generic import boxes as boxes
from .generic import heatmap as heatmap
from .generic import histogram as histogram
from .generic import intervals as intervals
from .generic import lines as lines
from .generic import scatter as scatter
from .heatmaps import class_heatmap as class_heatmap
