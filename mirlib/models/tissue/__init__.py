"""The tissue-of-origin model: `model` applies and stores it, `training` learns it, and `testing` judges it."""
