"""An executor whose workers are on the machines of a Dask cluster."""
