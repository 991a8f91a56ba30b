"""The report as one web page, which needs no network and no script."""
