"""Top-down refinement of a query by the modes, without a bottom clause. See `refiner.Refiner`."""
