"""Runs jobs in this process, on local workers or on a Dask cluster, behind one executor."""
