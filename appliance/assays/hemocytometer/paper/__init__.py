"""The method of Özkan and others (2018): a sliding window, hand-made features and a classifier."""
