"""Scores many recordings, in worker processes or on other machines. See docs/batch.md.

The process that hands out the work never needs NumPy, and starts much sooner without it. Only
`work`, `executors`, `cluster`, `pooling`, `table` and `many` import it.
"""
