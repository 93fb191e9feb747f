"""Turn `paper` runs into docs/results.md. `make publish` runs this.

The findings are first recorded as text in docs/results/, and the page is written from that record.
So experiments can be run and published one at a time, and the wording changed without a run.
"""
