from .panel import PanelModel as PanelModel
from .panel_features import shared_features as shared_features
from .panel_training import lock_panel as lock_panel
from .panel_validation import validate_panel as validate_panel
from .tissue.model import TissueModel as TissueModel
from .tissue.training import TissueClassifier as TissueClassifier
from .tissue.training import as_precursors as as_precursors
