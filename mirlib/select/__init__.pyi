from .ttest import TTestSelector as TTestSelector
