"""A model on later rows, period by period, against its training sample."""
