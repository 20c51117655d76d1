"""Episodes on a Dask cluster. Importing its modules needs the `dask` extra."""
